package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
)

// unmasked is what rules, digests and the executor get of an attempt. It is never stored: the rows
// have masks in place of secrets, and a resent request brings the secrets again.
type unmasked struct {
	// secrets remembers those that the request has held so far.
	secrets *secret.Masker
	// whole is the attempt's proposal.
	whole *domain.Proposal
	// seen is the observation that came with the request, if one did.
	seen *runs.Observation
}

// asSeen gives a situation the observation as it came, if one did.
func (u unmasked) asSeen(in policy.Situation) (_ policy.Situation, err error) {
	if u.seen != nil {
		in.Observation, err = json.Marshal(u.seen)
	}
	return in, err
}

// maskerOf returns a masker for one request, which knows the secrets that the caller has named.
func (s *Service) maskerOf(named []string) (*secret.Masker, error) {
	if len(named) > secret.MaxLearned {
		return nil, fault.New(fault.LimitExceeded, "secrets has %d values and the limit is %d; send the latest", len(named), secret.MaxLearned)
	}
	secrets := s.Store.Secrets.Remembering()
	secrets.Add(named...)
	return secrets, nil
}

// maskProposal keeps the digest of the whole action.
func maskProposal(secrets *secret.Masker, whole *domain.Proposal, schemas ...*jsonschema.Schema) *domain.Proposal {
	if whole == nil {
		return nil
	}
	return &domain.Proposal{Action: whole.Action, Arguments: secrets.Arguments(whole.Arguments, schemas...), ActionDigest: whole.ActionDigest}
}

// maskedDigest lets an export disclose the action as it is stored. It is empty if that is the whole action.
func maskedDigest(stored *domain.Proposal) string {
	if digest := evidence.Digest(exactly(stored).Canonical()); digest != stored.ActionDigest {
		return digest
	}
	return ""
}

// maskKey masks a key that a policy has made of the proposal. An expression can change a secret past
// recognition, so where the proposal holds one, a key is shown only if the stored arguments show it too.
func (a *lockedAttempt) maskKey(key string) string {
	stored, masked := string(a.Proposal.Arguments), a.secrets.Text(key)
	if !secret.HasMask(stored) || strings.Contains(stored, masked) {
		return masked
	}
	quoted, _ := json.Marshal(key) // A string always encodes.
	return gjson.ParseBytes(a.Store.Secrets.Arguments(quoted, &jsonschema.Schema{WriteOnly: true})).Str
}

// writeOnlySchemas returns those of an action's schemas that mark some argument writeOnly.
func (all policies) writeOnlySchemas(proposal *domain.Proposal) (schemas []*jsonschema.Schema) {
	for _, version := range all {
		if version.Policy == nil || proposal == nil {
			continue
		}
		action := cmp.Or(version.Actions[proposal.Action], version.Actions[policy.AnyAction])
		if action != nil && action.Arguments != nil && bytes.Contains(action.Arguments.JSON, []byte(`"writeOnly"`)) {
			schemas = append(schemas, action.Arguments.Validator)
		}
	}
	return schemas
}

// typedPassword returns a schema that marks the text of an action on a password field, or nil.
func (b ExecutorBrief) typedPassword(proposal *domain.Proposal) *jsonschema.Schema {
	if tool, _ := b.tool(proposal.Action); !tool.Targets || !gjson.GetBytes(proposal.Arguments, "target.password").Bool() {
		return nil
	}
	return &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"text": {WriteOnly: true}}}
}

// unmask puts secrets in place of the masks that an executor's model has written.
func unmask(secrets *secret.Masker, action string, arguments json.RawMessage) (json.RawMessage, error) {
	if secrets == nil {
		return arguments, nil
	}
	restored, unknown := secrets.Restore(arguments)
	if summary := gjson.GetBytes(arguments, "summary"); action == policy.Finish && summary.Exists() {
		// The summary is for people, so it keeps its masks.
		return sjson.SetRawBytes(restored, "summary", []byte(summary.Raw))
	}
	if unknown != "" {
		return nil, fmt.Errorf("the secret behind %s was not kept, so it cannot be used; ask for it to be put in the card's input", unknown)
	}
	return restored, nil
}

// recoverWhole finds the whole proposal of a managed attempt that another request began. It
// reports false if a secret in it was known to that request alone.
func (a *lockedAttempt) recoverWhole(ctx context.Context) (bool, error) {
	if a.Proposal == nil || a.whole != nil && a.whole.ActionDigest == a.Proposal.ActionDigest {
		return true, nil
	}
	card, err := a.cardText(ctx)
	if err != nil {
		return false, err
	}
	a.secrets.JSON(card.Input) // To learn its secrets.

	restored, _ := unmask(a.secrets, a.Proposal.Action, a.Proposal.Arguments) // The digest tells whether that worked.
	exact, _ := policy.NewProposal(a.Proposal.Action, restored)
	if exact.Digest != a.Proposal.ActionDigest {
		return false, nil
	}
	a.whole = &domain.Proposal{Action: exact.Action, Arguments: exact.Arguments, ActionDigest: exact.Digest}
	return true, nil
}
