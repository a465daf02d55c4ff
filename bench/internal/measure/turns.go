package measure

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Contender is one side of a comparison.
type Contender struct {
	Name string
	// Prepare, if it is set, runs before each turn and is not measured.
	Prepare func(context.Context) error
	Turn    func(context.Context) (Sample, error)
	// Check, if it is set, runs after the last turn, and fails unless all the work was really done.
	Check func(context.Context) error
}

// Series is what one contender did over all rounds.
type Series struct {
	Name    string
	Samples []Sample
	// CPU is the processor time that each kind of process used during the turns.
	CPU map[string]time.Duration
}

// CPUPerOperation returns what one kind of process spent on an operation.
func (s Series) CPUPerOperation(process string) time.Duration {
	operations := 0
	for _, sample := range s.Samples {
		operations += len(sample.Latencies)
	}
	return s.CPU[process] / time.Duration(operations)
}

// Referee gives contenders their turns.
type Referee struct {
	Rounds int
	// CPU returns the processor time that each kind of process has used so far.
	CPU func() (map[string]time.Duration, error)
	// Warmed is called between the round that warms up and the first that counts.
	Warmed func(context.Context) error
}

// Compare returns a series for each contender. Each round starts with another of them, so
// that none always inherits the same one's unwritten pages and garbage.
func (r Referee) Compare(ctx context.Context, contenders ...Contender) ([]Series, error) {
	series := make([]Series, len(contenders))
	for i, contender := range contenders {
		series[i] = Series{Name: contender.Name, CPU: map[string]time.Duration{}}
		if err := r.turn(ctx, contender, &Series{CPU: map[string]time.Duration{}}); err != nil {
			return nil, fmt.Errorf("%s: %w", contender.Name, err)
		}
	}
	if err := r.Warmed(ctx); err != nil {
		return nil, err
	}
	for round := range r.Rounds {
		for place := range contenders {
			i := (round + place) % len(contenders)
			if err := r.turn(ctx, contenders[i], &series[i]); err != nil {
				return nil, fmt.Errorf("%s: %w", contenders[i].Name, err)
			}
		}
	}
	for _, contender := range contenders {
		if contender.Check == nil {
			continue
		}
		if err := contender.Check(ctx); err != nil {
			return nil, fmt.Errorf("%s gave a wrong result: %w", contender.Name, err)
		}
	}
	return series, nil
}

func (r Referee) turn(ctx context.Context, contender Contender, into *Series) error {
	if contender.Prepare != nil {
		if err := contender.Prepare(ctx); err != nil {
			return err
		}
	}
	before, err := r.CPU()
	if err != nil {
		return err
	}
	sample, err := contender.Turn(ctx)
	if err != nil {
		return err
	}
	if len(sample.Latencies) == 0 {
		return errors.New("a turn ended before its first operation began; make turns longer")
	}
	after, err := r.CPU()
	for process, used := range after {
		into.CPU[process] += used - before[process]
	}
	into.Samples = append(into.Samples, sample)
	return err
}
