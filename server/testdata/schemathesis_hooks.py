"""Teaches Schemathesis the schema's scalars, and holds GraphQL replies to the schema."""

from collections.abc import Mapping
from datetime import UTC
from typing import Any

import graphql
import schemathesis
from hypothesis import strategies as st
from schemathesis.graphql import nodes


def object_node(fields: Mapping[str, graphql.ValueNode]) -> graphql.ValueNode:
    return graphql.ObjectValueNode(
        fields=tuple(
            graphql.ObjectFieldNode(name=graphql.NameNode(value=name), value=value) for name, value in fields.items()
        )
    )


TEXTS = st.text().map(nodes.String)
NUMBERS = st.integers().map(nodes.Int)
TIMES = st.datetimes(timezones=st.just(UTC)).map(lambda time: nodes.String(time.isoformat()))

schemathesis.graphql.scalar("ID", TEXTS)
schemathesis.graphql.scalar("Time", TIMES)
schemathesis.graphql.scalar("Long", NUMBERS)
schemathesis.graphql.scalar("Cursor", TEXTS)
schemathesis.graphql.scalar("FeedCursor", TEXTS)
schemathesis.graphql.scalar("JSON", st.dictionaries(st.sampled_from("abc"), TEXTS | NUMBERS).map(object_node) | TEXTS)


def replay(source: dict[str, Any], info: graphql.GraphQLResolveInfo, **_: object) -> object:
    return source[str(info.path.key)]


@schemathesis.check
def graphql_conformance(_: schemathesis.CheckContext, response: schemathesis.Response, case: Any) -> None:
    """Stands in for not_a_server_error, which takes every GraphQL refusal for a failure."""
    assert response.status_code < 500, f"the status is {response.status_code}"
    reply = response.json()
    assert reply.get("data") or reply.get("errors"), "there are neither data nor errors"
    for error in reply.get("errors", []):
        assert error.get("extensions", {}).get("code") not in (None, "INTERNAL", "UNAVAILABLE"), error
    if reply.get("data") is not None:
        # The reference executor gives the same data back only if each value fits its field's type.
        again = graphql.execute_sync(
            case.operation.schema.client_schema, graphql.parse(case.body), reply["data"], field_resolver=replay
        )
        assert not again.errors, again.errors
        assert again.data == reply["data"], "the data are not as the schema would give them"
