package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

func evidenceCommand() *cobra.Command {
	var wanted selection
	cmd := clientCommand(&cobra.Command{
		Use:   "evidence [ID]",
		Short: "Export the signed record of a run, an order or a period, one subject to a line",
		Example: `  andon evidence --order order_01… --disclose > order.jsonl
  andon evidence --since 2026-01-01 --until 2026-02-01 > january.jsonl`,
		PreRunE: func(_ *cobra.Command, args []string) error { return wanted.complete(args) },
	}, func(ctx context.Context, c call) error {
		subjects, err := wanted.export(ctx, c.api, plaintext.JSONWriter{To: c.cmd.OutOrStdout()})
		if err != nil {
			if subjects > 0 {
				// The lines so far would verify, and pass for the whole. This one is no JSON.
				fmt.Fprint(c.cmd.OutOrStdout(), "\nThe export failed here, and is incomplete.\n")
			}
			return err
		}
		c.progress(view.Line("Exported %s.", view.Count(subjects, "subject")))
		return nil
	})
	cmd.Flags().StringVar(&wanted.run, "run", "", "the run with this `ID`")
	cmd.Flags().StringVar(&wanted.order, "order", "", "the order with this `ID`, with its pieces and runs")
	cmd.Flags().Var(&wanted.since, "since", "every subject with an event since then: "+momentForms)
	cmd.Flags().Var(&wanted.until, "until", "when that period ends (default now)")
	cmd.Flags().BoolVar(&wanted.disclose, "disclose", false, "add the texts behind the digests")
	cmd.AddCommand(keysCommand(), rotateKeyCommand())
	return cmd
}

// selection is the evidence that was asked for.
type selection struct {
	run, order   string
	since, until moment
	disclose     bool
}

// complete takes in a bare ID, and checks that exactly one thing was asked for.
func (s *selection) complete(args []string) error {
	asked := len(args)
	for _, given := range []bool{s.run != "", s.order != "", !s.since.IsZero()} {
		if given {
			asked++
		}
	}
	switch {
	case asked != 1:
		return errors.New("give one of an ID, --run, --order and --since")
	case !s.until.IsZero() && s.since.IsZero():
		return errors.New("--until needs --since")
	case endsTooSoon(s.since, s.until):
		return errEmptyPeriod
	case len(args) == 0:
	case domain.KindOfID(args[0]) == domain.RunID:
		s.run = args[0]
	case domain.KindOfID(args[0]) == domain.OrderID:
		s.order = args[0]
	case domain.KindOfID(args[0]) == domain.GrantID:
		return errors.New("a standing grant's chain is exported with an order that used it, or with --since a time before it was made")
	default:
		return fmt.Errorf("%q is not the ID of a run or an order, nor one of the commands keys and rotate-key", args[0])
	}
	return nil
}

// export returns how many subjects it wrote whole.
func (s *selection) export(ctx context.Context, api *client.Client, w io.Writer) (subjects int, _ error) {
	switch options := (client.EvidenceOptions{Disclose: s.disclose}); {
	case s.run != "":
		if err := api.WriteRunEvidence(ctx, w, s.run, options); err != nil {
			return 0, err
		}
		return 1, nil
	case s.order != "":
		return api.WriteWorkOrderEvidence(ctx, w, s.order, options)
	default:
		return api.WritePeriodEvidence(ctx, w, s.since.Time, s.until.Time, options)
	}
}

const momentForms = "a time (2026-01-31T09:00:00Z), a day in UTC (2026-01-31) or an age (7d)"

// moment is a flag that takes any of the momentForms.
type moment struct {
	time.Time
	// given is the flag's text. One age names two instants when it is read twice.
	given string
}

var errEmptyPeriod = errors.New("--until must be later than --since; a period ends just before --until, and a greater age is earlier")

// endsTooSoon reports whether a period has both ends, and nothing between them.
func endsTooSoon(since, until moment) bool {
	return !since.IsZero() && !until.IsZero() && (!until.After(since.Time) || until.given == since.given)
}

func (m *moment) Type() string { return "TIME" }

func (m *moment) String() string {
	if m.IsZero() {
		return ""
	}
	return m.Format(time.RFC3339)
}

func (m *moment) Set(text string) (err error) {
	m.given = text
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if m.Time, err = time.Parse(layout, text); err == nil {
			return nil
		}
	}
	age, err := document.ParseDuration(text)
	if err != nil {
		return errors.New("must be " + momentForms)
	}
	m.Time = time.Now().Add(-age)
	return nil
}

func keysCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: "keys", Short: "Print the public keys that verify the evidence", Example: "  andon evidence keys > keys.json",
	}, func(ctx context.Context, c call) error {
		keys, err := c.api.KeySet(ctx)
		if err != nil {
			return err
		}
		c.json = true
		return c.print(keys, "")
	})
}

func rotateKeyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rotate-key", Short: "Replace the data folder's signing key", Example: "  andon evidence rotate-key --data /var/lib/andon"}
	folder, out := &deployment{cmd: cmd}, newOutput(cmd)
	cmd.Flags().StringVar(&folder.flags.DataDir, "data", "", "the data `FOLDER` (default ~/.andon)")
	cmd.RunE = func(*cobra.Command, []string) error {
		config, err := folder.config()
		if err != nil {
			return err
		}
		id, err := config.RotateSigningKey()
		if err != nil {
			return fmt.Errorf("%w; check that --data names the server's folder", err)
		}
		return out.print(map[string]string{"kid": id}, view.Line("The new key is %s. Restart the server to sign with it, then save the key set again.", id))
	}
	return cmd
}

const verifyGCPercent = 40

func verifyCommand() *cobra.Command {
	var keysFile string
	cmd := &cobra.Command{Use: "verify FILE", Short: "Check exported evidence against a key set, offline", Example: "  andon verify order.jsonl --keys keys.json"}
	out := newOutput(cmd)
	cmd.Flags().StringVar(&keysFile, "keys", "", "a `FILE` with the key set that you trust")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if keysFile == "" {
			return usagef("missing --keys; `andon evidence keys` prints a server's key set")
		}
		keys, err := streamFile(cmd, keysFile, chain.ReadKeys)
		if err != nil {
			return err
		}
		if os.Getenv("GOGC") == "" {
			// The disclosed texts stay until they are printed, and by default garbage would take as much room again.
			debug.SetGCPercent(verifyGCPercent)
		}
		reports, err := streamFile(cmd, args[0], func(file io.Reader) ([]chain.Report, error) { return chain.Verify(file, keys) })
		if err != nil {
			return err
		}
		return printVerdict(out, reports)
	}
	return cmd
}

// streamFile is readFile for a file that may not fit in memory.
func streamFile[T any](cmd *cobra.Command, path string, read func(io.Reader) (T, error)) (content T, err error) {
	source := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return content, err
		}
		defer file.Close() //nolint:errcheck // It was only read.
		source = file
	}
	if content, err = read(source); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return content, err
}

func printVerdict(out *output, reports []chain.Report) error {
	verdict := struct {
		Verified bool           `json:"verified"`
		Subjects []chain.Report `json:"subjects"`
	}{Verified: true, Subjects: reports}
	var failed error
	if i := slices.IndexFunc(reports, func(report chain.Report) bool { return report.Flaw != nil }); i >= 0 {
		verdict.Verified, failed = false, fmt.Errorf("export %d does not verify: %s", i+1, reports[i].Failure())
	}
	return errors.Join(failed, out.printLong(verdict, func(w io.Writer) {
		for _, report := range reports {
			report.WriteText(w)
		}
		if verdict.Verified {
			fmt.Fprint(w, view.Line("Verified %s.", view.Count(len(reports), "subject")))
		}
	}))
}
