package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/llm"
)

// diagnoseProvider checks that a provider answers, and that the limits of the models which the
// configuration names fit the contexts that it reports.
func diagnoseProvider(ctx context.Context, config Config, catalog *llm.Catalog, provider string) (string, error) {
	listing, err := catalog.List(ctx, provider)
	if err != nil {
		return "", err
	}
	models := slices.AppendSeq([]string{config.defaultModel()}, maps.Keys(config.Settings.Models.Models))
	slices.Sort(models)
	var misfits []string
	for _, model := range slices.Compact(models) {
		name, served := strings.CutPrefix(model, provider+"/")
		spec, size := catalog.Spec(model), listing.ContextOf(name)
		if served && size > 0 && spec.MaxInputTokens+spec.MaxOutputTokens > size {
			misfits = append(misfits, fmt.Sprintf("%s has a context of %d tokens, and its maxInputTokens and maxOutputTokens are %d and %d", model, size, spec.MaxInputTokens, spec.MaxOutputTokens))
		}
	}
	if len(misfits) > 0 {
		return "", caution(strings.Join(misfits, "; ") + `; a long brief would fail, so lower them under "models" until their sum fits, or give the server a larger context`)
	}
	return "lists its models", nil
}

// caution is the error of a check that found something worth mending, which does not keep a server from running.
type caution string

func (c caution) Error() string { return string(c) }
