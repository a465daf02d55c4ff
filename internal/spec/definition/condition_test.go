package definition_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/expression"
)

func condition(t *testing.T, text string) *definition.Condition {
	t.Helper()
	return parse(t, acme(t, `card.title != ""`, strconv.Quote(text))).Station(route("hotfix/triage")).Accepts
}

func subject() definition.Subject {
	return definition.Subject{
		Card: expression.Card{Title: "Fix it", Input: json.RawMessage(`{"size": 3, "tags": ["urgent"]}`), Workflow: "hotfix", Station: "triage"},
		Artifacts: map[string]json.RawMessage{
			"tests": []byte(`"pass"`), "score": []byte(`0.5`), "whole": []byte(`2.0`), "id": []byte(`9007199254740993`), "none": []byte(`null`),
			"many": []byte("[" + strings.Repeat("1,", 2000) + "1]"), "broken": []byte(`{`),
		},
	}
}

func TestConditionsAnswer(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		`card.title.lowerAscii() == "fix it" && card.workflow + "/" + card.station == "hotfix/triage"`: true,
		`"urgent" in card.input.tags && !has(card.input.other)`:                                        true,
		`card.input.size == 3 && card.input.size == 3.0 && card.input.size > 2.5`:                      true,
		`artifacts.score < 1 && artifacts.whole == 2 && artifacts.whole in [1, 2]`:                     true,
		`card.input.size + 1 == 4 && size(artifacts.tests) > 3.5`:                                      true,
		`artifacts.none == null && artifacts.?lint.orValue("pass") == "pass"`:                          true,
		`artifacts.id == 9007199254740992`:                                                             false,
		`artifacts.many.exists(n, n != 1)`:                                                             false,
		`has(artifacts.lint)`:                                                                          false,
	} {
		holds, err := condition(t, text).Holds(subject())
		require.NoError(t, err, text)
		require.Equal(t, want, holds, text)
	}
}

func TestACardWithoutInputHasAnEmptyOne(t *testing.T) {
	t.Parallel()
	holds, err := condition(t, `!has(card.input.size) && size(artifacts) == 0`).Holds(definition.Subject{})
	require.NoError(t, err)
	require.True(t, holds)
}

func TestConditionsSayWhyTheyHaveNoAnswer(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`artifacts.lint == "pass"`:                             "no such key: lint",
		`artifacts.tests`:                                      "it gives string, not true or false",
		`artifacts.broken == 1`:                                "a value is not JSON",
		`artifacts.many.all(a, artifacts.many.all(b, a == b))`: "it takes too much work to evaluate",
	} {
		holds, err := condition(t, text).Holds(subject())
		require.ErrorContains(t, err, want, text)
		require.False(t, holds)
	}
}
