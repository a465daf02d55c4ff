package client

import "context"

// SupervisorSetInput is a supervisor's settings. What is nil stays as it is.
type SupervisorSetInput struct {
	Factory string `json:"factory"`
	// ExpectedVersion must be the current version.
	ExpectedVersion int `json:"expectedVersion"`
	// Workflow is empty for the factory's supervisor.
	Workflow string `json:"workflow,omitzero"`
	// Agent, if it points to "", leaves the rung with no agent, and keeps its limits.
	Agent         *string `json:"agent,omitzero"`
	LimitPerPiece *int    `json:"limitPerPiece,omitzero"`
	LimitPerOrder *int    `json:"limitPerOrder,omitzero"`
}

// SpecialistSetInput is a workflow's specialist for one class of failure.
type SpecialistSetInput struct {
	Factory string `json:"factory"`
	// ExpectedVersion must be the current version.
	ExpectedVersion int          `json:"expectedVersion"`
	Workflow        string       `json:"workflow"`
	FailureClass    FailureClass `json:"failureClass"`
	// Agent is empty to remove the specialist.
	Agent string `json:"agent,omitzero"`
}

// PlannerSetInput is the planner's settings. What is unset stays as it is.
type PlannerSetInput struct {
	Factory string `json:"factory"`
	// ExpectedVersion must be the current version.
	ExpectedVersion int      `json:"expectedVersion"`
	Agent           string   `json:"agent,omitzero"`
	Autonomy        Autonomy `json:"autonomy,omitzero"`
}

// AgentSetInput is an agent's settings. What is nil stays as it is; an empty list clears one.
type AgentSetInput struct {
	Factory string `json:"factory"`
	// ExpectedVersion must be the current version.
	ExpectedVersion int              `json:"expectedVersion"`
	Name            string           `json:"name"`
	Instructions    *string          `json:"instructions,omitzero"`
	Models          []string         `json:"models,omitzero"`
	Memory          []string         `json:"memory,omitzero"`
	Prefer          []DecisionAction `json:"prefer,omitzero"`
	Enabled         *bool            `json:"enabled,omitzero"`
}

// MemorySetInput is a memory note's new text.
type MemorySetInput struct {
	Factory string `json:"factory"`
	Name    string `json:"name"`
	Text    string `json:"text"`
	// ExpectedVersion must be the note's version, if it is set.
	ExpectedVersion *int `json:"expectedVersion,omitzero"`
}

// SetSupervisor changes the factory's or a workflow's supervisor, making a version.
func (c *Client) SetSupervisor(ctx context.Context, input SupervisorSetInput) (Factory, error) {
	reply, err := supervisorSet(ctx, c.api, input)
	return reply.SupervisorSet.Factory, err
}

// SetSpecialist names or removes a workflow's specialist, making a version.
func (c *Client) SetSpecialist(ctx context.Context, input SpecialistSetInput) (Factory, error) {
	reply, err := specialistSet(ctx, c.api, input)
	return reply.SpecialistSet.Factory, err
}

// SetPlanner changes the planner, making a version.
func (c *Client) SetPlanner(ctx context.Context, input PlannerSetInput) (Factory, error) {
	reply, err := plannerSet(ctx, c.api, input)
	return reply.PlannerSet.Factory, err
}

// SetAgent adds or changes an agent, making a version.
func (c *Client) SetAgent(ctx context.Context, input AgentSetInput) (Factory, error) {
	reply, err := agentSet(ctx, c.api, input)
	return reply.AgentSet.Factory, err
}

// SetMemory sets a memory note. Running cards whose station reads it are superseded.
func (c *Client) SetMemory(ctx context.Context, input MemorySetInput) (Memory, error) {
	reply, err := memorySet(ctx, c.api, input)
	return reply.MemorySet.Memory, err
}

// AgentInstallInput is a built-in agent to add.
type AgentInstallInput struct {
	Factory string `json:"factory"`
	// ExpectedVersion must be the current version.
	ExpectedVersion int    `json:"expectedVersion"`
	Template        string `json:"template"`
	// Name defaults to the template's.
	Name string `json:"name,omitzero"`
	// Workflow, if set, gets the agent as its supervisor or specialist.
	Workflow string `json:"workflow,omitzero"`
}

// AgentTemplates lists the built-in agents.
func (c *Client) AgentTemplates(ctx context.Context) ([]AgentTemplate, error) {
	reply, err := agentTemplates(ctx, c.api)
	return reply.AgentTemplates, err
}

// InstallAgent adds a built-in agent to a definition, making a version.
func (c *Client) InstallAgent(ctx context.Context, input AgentInstallInput) (Factory, error) {
	reply, err := agentInstall(ctx, c.api, input)
	return reply.AgentInstall.Factory, err
}
