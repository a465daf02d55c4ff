package definition

import (
	"cmp"
	"embed"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
)

// Each file is one line that says what the agent is for, and then its instructions.
//
//go:embed templates/*.md
var templateFiles embed.FS

// The templates that have a place in a definition, besides the specialists.
const (
	workflowSupervisor = "workflow-supervisor"
	factorySupervisor  = "factory-supervisor"
	planner            = "planner"
)

// Template is an agent that is ready to install.
type Template struct {
	Name         string
	Description  string
	Instructions string
	// FailureClass is set for a specialist.
	FailureClass domain.FailureClass
}

// Templates lists the built-in agents.
func Templates() []*Template {
	all := []*Template{readTemplate(workflowSupervisor, "")}
	for _, class := range domain.FailureClasses() {
		all = append(all, readTemplate(strings.ToLower(string(class))+"-specialist", class))
	}
	for _, name := range []string{factorySupervisor, planner, "guardian", "executor"} {
		all = append(all, readTemplate(name, ""))
	}
	return all
}

func readTemplate(name string, class domain.FailureClass) *Template {
	text, err := templateFiles.ReadFile("templates/" + name + ".md")
	if err != nil {
		panic(err) // The files are compiled in.
	}
	description, instructions, _ := strings.Cut(string(text), "\n")
	return &Template{Name: name, Description: strings.TrimSpace(description), Instructions: strings.TrimSpace(instructions), FailureClass: class}
}

// Installation says how to install a template.
type Installation struct {
	Factory         string
	ExpectedVersion int
	Template        string
	// Name defaults to the template's.
	Name string
	// Workflow, if set, gets the agent as its supervisor or specialist.
	Workflow string
}

// Settings returns the edits that add the agent to a definition. A factory supervisor or a
// planner also takes its place, if no agent has it.
func (in Installation) Settings(factory *Factory) ([]Setting, error) {
	template, err := findTemplate(in.Template)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(in.Name, template.Name)
	if factory.Agents[name] != nil {
		return nil, fault.New(fault.Conflict, "%s already has an agent named %s; give this one another name", factory.Name, name)
	}

	var place []string
	switch {
	case in.Workflow != "" && factory.Workflow(in.Workflow) == nil:
		return nil, fault.Missing("workflow", in.Workflow)
	case in.Workflow != "" && template.FailureClass != "":
		place = []string{"workflows", in.Workflow, "specialists", strings.ToLower(string(template.FailureClass))}
	case in.Workflow != "" && template.Name == workflowSupervisor:
		place = []string{"workflows", in.Workflow, "supervisor", "agent"}
	case in.Workflow != "":
		return nil, fault.New(fault.InvalidInput, "the %s does not belong to a workflow; leave workflow out", template.Name)
	case template.Name == factorySupervisor && factory.Supervisor.Agent == "":
		place = []string{"supervisor", "agent"}
	case template.Name == planner && factory.Planner.Agent == "":
		place = []string{"planner", "agent"}
	}
	settings := []Setting{Set(template.Instructions, "agents", name, "instructions")}
	if place != nil {
		settings = append(settings, Set(name, place...))
	}
	return settings, nil
}

func findTemplate(name string) (*Template, error) {
	var names []string
	for _, template := range Templates() {
		if strings.EqualFold(template.Name, name) {
			return template, nil
		}
		names = append(names, template.Name)
	}
	return nil, fault.New(fault.NotFound, "there is no template %.80q%s", name, document.Suggest(name, names))
}
