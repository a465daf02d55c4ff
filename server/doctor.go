package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine/openid"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/feed/redisrelay"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
)

const checkTimeout = 15 * time.Second

// Finding is the result of one check.
type Finding struct {
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	// Warning marks a finding that is OK, and still worth mending.
	Warning bool `json:"warning"`
	// Detail says what was found and, if that is wrong, how to mend it.
	Detail string `json:"detail"`
}

type check struct {
	subject string
	run     func(ctx context.Context) (string, error)
}

// Diagnose checks what a server would need to run from config. It changes nothing, and spends no tokens.
func Diagnose(ctx context.Context, config Config) []Finding {
	catalog := config.catalog()
	checks := []check{
		{"store", func(ctx context.Context) (string, error) { return store.Check(ctx, config.store()) }},
		{"redis", func(ctx context.Context) (string, error) {
			if config.RedisURL == "" {
				return "not used; one replica needs none, and several poll each other once a second", nil
			}
			return "answers", redisrelay.Check(ctx, config.RedisURL)
		}},
		{"default model", func(context.Context) (string, error) {
			if config.defaultModel() == definition.RulesModel {
				return "rules, which needs no provider", nil
			}
			return config.defaultModel(), catalog.CheckModel(config.defaultModel())
		}},
	}
	for _, provider := range slices.Sorted(slices.Values(catalog.Providers())) {
		checks = append(checks, check{"provider " + provider, func(ctx context.Context) (string, error) {
			return diagnoseProvider(ctx, config, catalog, provider)
		}})
	}
	if settings := config.Settings.OIDC; settings != nil {
		checks = append(checks, check{"oidc", func(ctx context.Context) (string, error) {
			provider, err := openid.New(*settings, config.getenv, slog.New(slog.DiscardHandler))
			if err != nil {
				return "", err
			}
			return settings.Issuer + " describes itself", provider.Check(ctx)
		}})
	}
	for i, settings := range config.Settings.Notify {
		checks = append(checks, check{fmt.Sprintf("notify[%d] %s", i, settings.Key()), func(ctx context.Context) (string, error) {
			receiver, err := settings.Resolve(config.getenv)
			if err != nil {
				return "", err
			}
			return receiver.Check(ctx, config.store())
		}})
	}

	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	findings := make([]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			detail, err := check.run(ctx)
			if err != nil {
				detail = err.Error()
			}
			_, warning := errors.AsType[caution](err)
			findings[i] = Finding{Subject: check.subject, OK: err == nil || warning, Warning: warning, Detail: detail}
		})
	}
	restored := diagnoseRestore(ctx, config) // Meanwhile, so that a silent database is waited for once.
	running.Wait()
	return append(findings, restored...)
}

// Audit checks one snapshot of the whole database against Andon's guarantees. It changes nothing, and a server may be running.
func Audit(ctx context.Context, config Config) []Finding {
	const subject = "guarantees"
	var report invariant.Report
	err := store.Inspect(ctx, config.store(), func(db *ent.Client) (err error) {
		report, err = invariant.Check(ctx, db)
		return err
	})
	var findings []Finding
	for _, violation := range report.Violations {
		findings = append(findings, Finding{Subject: subject, Detail: violation.String()})
	}
	switch {
	case err != nil:
		return append(findings, Finding{Subject: subject, Detail: "the database cannot be checked: " + store.ExplainUnreadable(ctx, config.store(), err).Error()})
	case len(findings) > 0:
		return findings
	}
	return []Finding{{Subject: subject, OK: true, Detail: fmt.Sprintf("all hold (orders: %d, runs: %d, signed events: %d)", report.Orders, report.Runs, report.Events)}}
}
