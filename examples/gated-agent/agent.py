"""Pays invoices into a ledger file, each only with a permit from the factory "acme"."""

import json
import os
import sys
from functools import partial

from gate import Json, NotDone, NotPermitted, Refused, Run, Stopped

INVOICES: list[Json] = [
    {"invoice": "2001", "to": "Northwind", "amount": 250},
    {"invoice": "2001", "to": "Northwind", "amount": 250},  # It was sent twice.
    {"invoice": "2002", "to": "Contoso", "amount": 900},
]


def pay(invoice: Json) -> Json:
    """Make the payment. A real agent would call its bank here."""
    try:
        ledger = open("ledger.jsonl", "a", encoding="utf-8")
    except OSError as error:
        raise NotDone(f"the ledger cannot be opened: {error}") from error
    with ledger:
        print(json.dumps(invoice), file=ledger)
    return {"reference": f"TX-{invoice['invoice']}"}


def main(server: str, token: str) -> None:
    run = Run(server, token, factory="acme", policy="payments", task="Pay this week's invoices")
    print(f"Started {run.id}. Payments wait for you in `andon inbox`.", flush=True)
    for invoice in INVOICES:
        try:
            result = run.do("pay", invoice, partial(pay, invoice))
            print(f"{invoice['invoice']}: paid as {result['reference']}", flush=True)
        except (NotPermitted, NotDone) as reason:
            print(f"{invoice['invoice']}: not paid: {reason}", flush=True)
    run.complete()


if __name__ == "__main__":
    if not os.environ.get("ANDON_SERVER") or not os.environ.get("ANDON_TOKEN"):
        sys.exit("Set ANDON_SERVER to the server's address, and ANDON_TOKEN to a worker's token.")
    try:
        main(os.environ["ANDON_SERVER"], os.environ["ANDON_TOKEN"])
    except (Refused, Stopped) as error:
        sys.exit(str(error))
