import type { ApproversFragment } from "../api/generated/graphql";
import { Facts } from "../ui/Facts";
import { Time } from "../ui/Time";

const namesShown = 12;

function namesOf(people: string[]) {
  const rest = people.length - namesShown;
  return people.slice(0, namesShown).join(", ") + (rest > 0 ? `, and ${rest.toLocaleString()} more` : "");
}

/** Who has approved a held action, and who still can. */
export function Approvers({ of }: { of: ApproversFragment }) {
  const approved = of.approved.map(({ by, at }) => (
    <div key={by}>
      {by}, <Time at={at} />
    </div>
  ));
  const few = of.stillCan.length < of.missing;
  return (
    <div role="group" aria-label="Approvers">
      <Facts
        of={{
          Needs: of.needed,
          "Approved by": approved.length > 0 ? approved : "Nobody yet",
          "Can still approve": namesOf(of.stillCan) || "Nobody",
          "Too few people": few && "Others who may approve must sign in first, or an owner must add them.",
          "Not yours to approve": of.refusal && `Because ${of.refusal}.`,
        }}
      />
    </div>
  );
}
