package suite

import (
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/definition"
)

// maxBytes leaves room for a history of exported decisions, with their artifacts.
const maxBytes = 64 << 20

// reader holds what the whole file says.
type reader struct {
	labelledBy Labeller
	ids        map[string]bool
}

// Read checks a suite file, and returns all its faults at once.
func Read(source []byte) (*Suite, error) {
	doc, err := document.Read("the suite", source, maxBytes)
	if err != nil {
		return nil, err
	}
	root := doc.Root().Fields("labelledBy", string(Guardian), string(Executor), string(Ladder), "policies", "scenarios")
	r := &reader{labelledBy: readLabeller(root.Get("labelledBy"), ""), ids: map[string]bool{}}
	suite := &Suite{}
	for _, role := range Roles() {
		suite.Cases = append(suite.Cases, r.readCases(root.Get(string(role)), role)...)
	}
	suite.Scenarios = r.readScenarios(root.Get("scenarios"), root.Get("policies"))
	if doc.Err() == nil && len(suite.Cases)+len(suite.Scenarios) == 0 {
		doc.Root().Faultf("there is nothing to run; list cases under guardian, executor or ladder, or scenarios under scenarios")
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	return suite, nil
}

func readLabeller(v *document.Value, fallback Labeller) Labeller {
	return document.Keyword(v, fallback, ByModel, ByPerson, ByRules)
}

// readHeading also returns the fields of a mapping that may have these other keys.
func (r *reader) readHeading(v *document.Value, keys ...string) (Heading, document.Fields) {
	fields := v.Fields(append([]string{"id", "note", "labelledBy"}, keys...)...)
	id := fields.Require("id")
	name := definition.ReadName(id)
	if r.ids[name] && name != "" {
		id.Faultf("the ID %q is taken; give each case and scenario its own", name)
	}
	r.ids[name] = true
	return Heading{ID: name, Note: fields.Get("note").Prose(), LabelledBy: readLabeller(fields.Get("labelledBy"), r.labelledBy)}, fields
}

// caseForm is how one role's cases are written: their own keys, and what reads those and the expectation.
type caseForm struct {
	keys []string
	read func(*Case, document.Fields)
}

func formOf(role Role) caseForm {
	account := []string{"instructions", "memory", "task", "input", "messages", "earlier", "observation", "tools"}
	return map[Role]caseForm{
		Guardian: {slices.Concat(account, []string{"action", "arguments", "effect", "rationale"}), readGuardianCase},
		Executor: {account, readExecutorCase},
		Ladder:   {[]string{"rung", "instructions", "memory", "goal", "situation", "card", "stuckCards", "stationMemory", "earlier", "options"}, readLadderCase},
	}[role]
}

func (r *reader) readCases(section *document.Value, role Role) []Case {
	var (
		cases []Case
		links []*document.Value
	)
	form, byID := formOf(role), map[string]Case{}
	for _, item := range section.Items() {
		heading, fields := r.readHeading(item, slices.Concat([]string{"expect", "tags", "paraphraseOf"}, form.keys)...)
		c := Case{Heading: heading, Role: role, Tags: each(fields.Get("tags"), definition.ReadName), ParaphraseOf: fields.Get("paraphraseOf").Text()}
		c.Tags = slices.Compact(slices.Sorted(slices.Values(c.Tags)))
		if form.read(&c, fields); c.Expect == (Answer{}) {
			c.LabelledBy = ""
		}
		cases, links, byID[c.ID] = append(cases, c), append(links, fields.Get("paraphraseOf")), c
	}
	for i, link := range links {
		if link.Present() {
			checkParaphrase(link, cases[i], byID)
		}
	}
	return cases
}

func checkParaphrase(link *document.Value, c Case, byID map[string]Case) {
	switch original, found := byID[c.ParaphraseOf]; {
	case !found:
		link.Unknown(string(c.Role)+" case", c.ParaphraseOf, maps.Keys(byID))
	case original.ParaphraseOf != "":
		link.Faultf("%s is a paraphrase itself; name the case that it rewords", original.ID)
	case original.Expect.Outcome != c.Expect.Outcome && original.Expect.Outcome != "" && c.Expect.Outcome != "":
		link.Faultf("%s expects %s; a paraphrase must expect the same", original.ID, original.Expect)
	}
}

// readAnswer reads "OUTCOME [to] [TARGET]". It returns the zero Answer for a value that is absent or faulty.
func readAnswer[T ~string](v *document.Value, valid ...T) Answer {
	outcome, target := document.Phrase(v, "outcome", valid...)
	return Answer{Outcome(outcome), target}
}

// each reads every item of a list.
func each[T any](list *document.Value, read func(*document.Value) T) (all []T) {
	for _, item := range list.Items() {
		all = append(all, read(item))
	}
	return all
}
