package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
)

// readingALongRun shows a run of 5,000 attempts beside one of 500. It then doubles the run, and exports and verifies it.
func readingALongRun(ctx context.Context, t *trial) ([]measure.Line, error) {
	const short, long, exported = 500, 5000, 10_000
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	agents, runs := newAgents(server), make([]*agentRun, 2)
	if err := agents.fill(ctx, runs); err != nil {
		return nil, err
	}
	if err := errors.Join(agents.actUntil(ctx, runs[0], long), agents.actUntil(ctx, runs[1], short)); err != nil {
		return nil, err
	}
	all, err := t.compare(ctx, server, server.showing(runs[0], long, "--all"), server.showing(runs[1], short, "--all"))
	if err != nil {
		return nil, err
	}
	latest, err := t.compare(ctx, server, server.showing(runs[0], 5), server.showing(runs[1], 5))
	if err != nil {
		return nil, err
	}
	if err := agents.actUntil(ctx, runs[0], exported); err != nil {
		return nil, err
	}
	peaks, err := t.exportAndVerify(ctx, server, runs[0])
	return append([]measure.Line{
		measure.Ratio("andon run show --all, 5000 attempts", measure.Latency(), all[0], all[1], measure.AtMost(10)),
		measure.Ratio("andon run show, 5000 attempts", measure.Latency(), latest[0], latest[1], measure.Target{}),
	}, peaks...), err
}

func (a *agents) actUntil(ctx context.Context, run *agentRun, actions int) (err error) {
	for run.actions < actions && err == nil {
		err = a.act(ctx, run)
	}
	return err
}

// showing runs "andon run show", which must print so many attempts, and end with the last.
func (d *deployment) showing(run *agentRun, attempts int, flags ...string) measure.Contender {
	var shown []byte
	return measure.Contender{
		Name: fmt.Sprint("of ", run.actions),
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, 1, measure.Times(1), func(int) (err error) {
				shown, err = d.AsOwner(ctx, append([]string{"run", "show", run.RunID()}, flags...)...).Output()
				return err
			})
		},
		Check: func(context.Context) error {
			return errors.Join(
				expect("attempts with a receipt", attempts, matches(`receipt +SUCCEEDED`, shown), nil),
				expect("last attempts", 1, matches(fmt.Sprintf(`Attempt %d,`, run.actions), shown), nil))
		},
	}
}

func matches(pattern string, text []byte) int {
	return len(regexp.MustCompile(pattern).FindAll(text, -1))
}

// exportAndVerify discloses every text. It starts the server again, so that its peak is the export's.
func (t *trial) exportAndVerify(ctx context.Context, server *deployment, run *agentRun) (lines []measure.Line, err error) {
	server.Stop()
	if server, err = t.replica(ctx, server); err != nil {
		return nil, err
	}
	runInto := func(name string, args ...string) (int, error) {
		file, err := os.Create(filepath.Join(t.Dir, name))
		if err != nil {
			return 0, err
		}
		cmd := server.AsOwner(ctx, args...)
		cmd.Stdout = file
		peak, err := lab.PeakOf(cmd)
		return peak, errors.Join(err, file.Close())
	}
	_, noKeys := runInto("keys.json", "evidence", "keys")
	exporting, noExport := runInto("run.jsonl", "evidence", run.RunID(), "--disclose")
	serving, noPeak := server.Peak()
	verifying, noReport := runInto("report.txt", "verify", "run.jsonl", "--keys", "keys.json")
	report, err := os.ReadFile(filepath.Join(t.Dir, "report.txt"))

	line := func(process string, peak int) measure.Line {
		return measure.Absolute(fmt.Sprintf("Evidence of %d attempts: peak of %s", run.actions, process), " MB", []float64{float64(peak) / 1e6}, measure.Under(150))
	}
	return []measure.Line{line("the server", serving), line("andon evidence", exporting), line("andon verify", verifying)}, errors.Join(
		noKeys, noExport, noPeak, noReport,
		expect("actions with a signed success", run.actions, matches(`result +SUCCEEDED`, report), err),
		expect("disclosed arguments", run.actions, matches(`store \{"number":\d+,`, report), nil))
}
