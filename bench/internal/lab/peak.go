package lab

import (
	"bytes"
	"fmt"
	"os/exec"
	"time"

	"github.com/prometheus/procfs"
)

// Peak returns the most bytes of memory that the program has held.
func (p *Process) Peak() (int, error) { return peakOf(p.cmd.Process.Pid) }

// PeakOf runs a command, and returns the most bytes of memory that it held. It looks while the
// command runs, since what Linux reports at the end is never less than the benchmark's own peak.
func PeakOf(cmd *exec.Cmd) (peak int, _ error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for look := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-look:
			held, _ := peakOf(cmd.Process.Pid) // It may just have ended.
			peak = max(peak, held)
		case err := <-exited:
			if err != nil {
				return 0, fmt.Errorf("andon %s: %w: %s", cmd.Args[1], err, &complaint)
			}
			return peak, nil
		}
	}
}

func peakOf(pid int) (int, error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	status, err := proc.NewStatus()
	return int(status.VmHWM), err
}
