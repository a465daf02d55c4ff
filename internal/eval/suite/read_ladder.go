package suite

import (
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/supervisor"
)

func readLadderCase(c *Case, fields document.Fields) {
	brief := &supervisor.Brief{
		Rung: readRung(fields.Require("rung")), Instructions: fields.Get("instructions").Prose(), Memory: each(fields.Get("memory"), readNote),
		Goal: fields.Require("goal").Text(), Situation: fields.Get("situation").Text(), Card: readCard(fields.Get("card")),
		StuckCards: fields.Get("stuckCards").Texts(), StationMemory: each(fields.Get("stationMemory"), readNote),
		Earlier: each(fields.Get("earlier"), readEarlierDecision),
	}
	c.Ladder = brief
	if card := brief.Card; brief.Situation == "" && card != nil && card.Failure != nil {
		brief.Situation = supervisor.DescribeStuck(card.Title, card.Station, domain.Failure{Code: card.Failure.Code, Message: card.Failure.Message})
	} else {
		fields.Require("situation")
	}

	options, expect := fields.Require("options"), fields.Get("expect")
	clean := options.Clean(func() {
		if brief.Options = each(options, func(v *document.Value) domain.Option { return readOption(v, brief.Rung) }); len(brief.Options) == 0 {
			options.Faultf("must list at least one option")
		}
	})
	c.Expect = readAnswer(expect, domain.Actions()...)
	meets := func(option domain.Option) bool { return AnswerOf(option).Meets(c.Expect) }
	if clean && len(brief.Options) > 0 && expect.Present() && !slices.ContainsFunc(brief.Options, meets) {
		expect.Faultf("must be one of the options: %s", strings.Join(optionWords(brief.Options), ", "))
	}
}

func optionWords(options []domain.Option) []string {
	words := make([]string, len(options))
	for i, option := range options {
		words[i] = AnswerOf(option).String()
	}
	return words
}

func readRung(v *document.Value) domain.Tier {
	return document.Keyword(v, "", domain.Tiers()...)
}

// readOption refuses what the ladder would never offer at the rung.
func readOption(v *document.Value, rung domain.Tier) domain.Option {
	written := readAnswer(v, domain.Actions()...)
	option := domain.Option{Action: domain.Action(written.Outcome), Destination: written.Target}
	if err := supervisor.CheckOption(rung, option); err != nil && rung != "" {
		v.Faultf("%v", err)
	}
	return option
}

func readCard(v *document.Value) *supervisor.CardBrief {
	if !v.Present() {
		return nil
	}
	fields := v.Fields("title", "station", "failure", "input", "produces", "checks", "artifacts", "failedArtifacts", "prerequisites")
	return &supervisor.CardBrief{
		Title: fields.Require("title").Text(), Station: fields.Require("station").Text(), Failure: readFailure(fields.Get("failure")),
		Input: fields.Get("input").JSON(), Produces: fields.Get("produces").Texts(), Checks: each(fields.Get("checks"), readCheck),
		Artifacts: readArtifacts(fields.Get("artifacts")), FailedArtifacts: readArtifacts(fields.Get("failedArtifacts")),
		Prerequisites: each(fields.Get("prerequisites"), readPrerequisites),
	}
}

func readFailure(v *document.Value) *supervisor.FailureBrief {
	if !v.Present() {
		return nil
	}
	fields := v.Fields("code", "class", "message")
	code := fields.Require("code").Text()
	class := document.Keyword(fields.Get("class"), domain.Classify(code, domain.Circumstances{}), domain.FailureClasses()...)
	return &supervisor.FailureBrief{Code: code, Class: class, Message: fields.Get("message").Text()}
}

func readCheck(v *document.Value) supervisor.CheckBrief {
	fields := v.Fields("name", "condition")
	return supervisor.CheckBrief{Name: fields.Require("name").Text(), Condition: fields.Require("condition").Text()}
}

func readArtifacts(v *document.Value) domain.Artifacts {
	artifacts := domain.Artifacts{}
	for _, entry := range v.Entries() {
		artifacts[entry.Key()] = entry.JSON()
	}
	return artifacts
}

func readPrerequisites(v *document.Value) supervisor.Prerequisites {
	fields := v.Fields("destination", "requires", "accepts")
	return supervisor.Prerequisites{Destination: fields.Require("destination").Text(), Requires: fields.Get("requires").Texts(), Accepts: fields.Get("accepts").Text()}
}

func readEarlierDecision(v *document.Value) supervisor.EarlierDecision {
	fields := v.Fields("rung", "status", "decidedBy", "action", "destination", "escalation", "outcome", "guidance", "reason", "situation")
	return supervisor.EarlierDecision{
		Rung:        readRung(fields.Require("rung")),
		Status:      document.Keyword(fields.Get("status"), domain.DecisionDecided, domain.DecisionDecided, domain.DecisionFailed, domain.DecisionCancelled),
		By:          document.Keyword(fields.Get("decidedBy"), "", domain.Deciders()...),
		Action:      document.Keyword(fields.Get("action"), "", domain.Actions()...),
		Destination: fields.Get("destination").Text(),
		Escalation:  document.Keyword(fields.Get("escalation"), "", domain.Escalations()...),
		Outcome:     document.Keyword(fields.Get("outcome"), "", domain.OutcomeFinished, domain.OutcomeStuckAgain, domain.OutcomeDropped),
		Guidance:    fields.Get("guidance").Text(),
		Reason:      fields.Get("reason").Text(),
		Situation:   fields.Require("situation").Text(),
	}
}
