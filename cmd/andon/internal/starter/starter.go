// Package starter holds the files with which a new user begins.
//
// # The samples behind the coding policy
//
// docs/starter-policy.md says how often the policy asks without the wall. Each command was judged as text
// from the top of its project. A model copied the commands from public repositories, and shortened commit
// messages and inline scripts. The policy was tuned to the hook logs, then to the transcripts, and in one
// point to the session files. The tests hold it to the model-labelled commands in testdata.
//
//	                            commands  asked before tuning  asked now
//	transcripts                 568       97                   87
//	  of unattended agents      343       48                   26
//	  of agents in a benchmark  67        14                   14
//	  of conversations          158       35                   47
//	hook logs                   635       148                  114
//	session files               508       178                  184
//
// The policy that this one replaced asked about 232, 265 and 304 commands of the three sets.
//
// The transcripts are 43 whole logs and exports from 34 projects, none with over a tenth of the commands.
// They are of Claude Code, Codex, Copilot, opencode and others, but not Gemini CLI, and most unattended ones
// come from Automaker. Text searches found them. Short ones were preferred, and formats that cut commands
// short were left out. One agent, which set the same variables before each command, caused 22 of the 97.
//
// The hook logs are 16 whole ones of people's conversations, set aside by a hash of the owner's name and
// taken from the shortest up. One that cut commands short was left out. Of their commands, 69 push, deploy,
// discard work, read secrets, remove files unseen, or reach a server or a database.
//
// The session files are 80 from 40 owners, most read only for their first pages. They were found in agents'
// folders that people had committed, so 244 commands have the home folder as their workspace. Claude Code
// wrote 421 commands, Codex 80 and Gemini CLI 7. Three people caused 96 of the 178.
//
// Ten harmful commands (model-labelled) were allowed before the tuning, and now ask. Four changed a database,
// two restarted or paused a remote machine, three could print .env, and one replaced an application's settings.
// Removing a named file or folder in the workspace counts as editing.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

//go:embed files
var files embed.FS

// Template is a factory and some work for it, which run as they are.
type Template struct {
	// Factory and Queue are the names that its files use.
	Factory, Queue string
	// AsksApproval is set if its order waits for a person.
	AsksApproval bool
	// UsesAgent is set if a coding agent does its work, and not a script that comes with it.
	UsesAgent bool
}

// Default is the name of the template for a user who chooses none.
const Default = "starter"

// Templates returns the templates by name.
func Templates() map[string]Template {
	return map[string]Template{
		Default:    {Factory: "starter", Queue: "writer"},
		"coding":   {Factory: "coding", Queue: "coder", UsesAgent: true},
		"payments": {Factory: "payments", Queue: "payer", AsksApproval: true},
	}
}

// NextSteps returns the commands that take a user from the files to finished work, one on each line.
func (t Template) NextSteps() []string {
	steps := []string{"andon serve                       # in a terminal of its own", "andon apply factory.yaml"}
	worker := fmt.Sprintf("andon worker --factory %s --queue %s", t.Factory, t.Queue)
	if t.UsesAgent {
		return append(steps,
			"andon order tickets.csv --factory "+t.Factory+"    # put your own tickets there first",
			worker+" --agent claude --worktree . --concurrency 10",
			"    # in another; or codex, or gemini. --worktree names your git repository.",
			"andon status                      # what is done, what it cost and what needs you",
			"andon order diff ORDER",
			"andon order land ORDER",
		)
	}
	steps = append(steps, worker+" -- ./worker.sh    # in another", "andon order order.yaml --wait")
	if t.AsksApproval {
		steps = append(steps, "andon inbox                       # in another: it prints the command that approves the payment")
	}
	return steps
}

// Write creates the files in dir and returns their names. If any exists, it writes none.
func (t Template) Write(dir string) ([]string, error) {
	entries, err := files.ReadDir(path.Join("files", t.Factory))
	if err != nil {
		return nil, err
	}
	var names, existing []string
	for _, entry := range entries {
		names = append(names, entry.Name())
		if _, err := os.Lstat(filepath.Join(dir, entry.Name())); err == nil {
			existing = append(existing, entry.Name())
		}
	}
	if len(existing) > 0 {
		return nil, fmt.Errorf("nothing was written, because this folder already has %s; start in an empty folder", strings.Join(existing, ", "))
	}
	for _, name := range names {
		if err := t.create(dir, name); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (t Template) create(dir, name string) error {
	content, err := files.ReadFile(path.Join("files", t.Factory, name))
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if filepath.Ext(name) == ".sh" {
		mode = 0o755
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
