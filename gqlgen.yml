schema:
  - graph/schema/*.graphql

exec:
  layout: single-file
  filename: graph/generated/generated.go
  package: generated

model:
  filename: graph/model/generated.go
  package: model

# Resolvers are written by hand, in files by topic.

omit_gqlgen_version_in_file_notice: true
omit_complexity: true
omit_root_models: true
omit_getters: true
skip_mod_tidy: true
skip_validation: true
resolvers_always_return_pointers: true
struct_fields_always_pointers: true

directives:
  needs: {skip_runtime: true} # checked once, for the whole operation

autobind:
  - github.com/andon/andon/graph/model

models:
  # Scalars
  ID: {model: github.com/99designs/gqlgen/graphql.ID}
  Int: {model: github.com/andon/andon/graph/model.Int}
  Long: {model: github.com/andon/andon/graph/model.Long}
  Time: {model: github.com/andon/andon/graph/model.Time}
  JSON:
    model:
      - github.com/andon/andon/graph/model.JSON
      - github.com/andon/andon/graph/model.Artifacts
  Cursor: {model: github.com/andon/andon/graph/model.Cursor}
  FeedCursor: {model: github.com/andon/andon/graph/model.FeedCursor}

  # Enums
  Ability: {model: github.com/andon/andon/internal/access.Ability}
  TokenRole: {model: github.com/andon/andon/internal/domain.Role}
  Autonomy: {model: github.com/andon/andon/internal/domain.Autonomy}
  WorkOrderStatus: {model: github.com/andon/andon/internal/domain.OrderStatus}
  ReplanStatus: {model: github.com/andon/andon/internal/domain.ReplanStatus}
  WorkOrderItemStatus: {model: github.com/andon/andon/internal/domain.ItemStatus}
  CardStatus: {model: github.com/andon/andon/internal/domain.CardStatus}
  RunStatus: {model: github.com/andon/andon/internal/domain.RunStatus}
  RunKind: {model: github.com/andon/andon/internal/domain.RunKind}
  Recovery: {model: github.com/andon/andon/internal/domain.Recovery}
  StopCategory: {model: github.com/andon/andon/recovery.Category}
  StopSource: {model: github.com/andon/andon/internal/domain.StopSource}
  RecoveryAction: {model: github.com/andon/andon/recovery.Action}
  DispatchCertainty: {model: github.com/andon/andon/internal/domain.Certainty}
  Tier: {model: github.com/andon/andon/internal/domain.Tier}
  FailureClass: {model: github.com/andon/andon/internal/domain.FailureClass}
  DecisionTrigger: {model: github.com/andon/andon/internal/domain.Trigger}
  DecisionStatus: {model: github.com/andon/andon/internal/domain.DecisionStatus}
  Decider: {model: github.com/andon/andon/internal/domain.Decider}
  DecisionAction: {model: github.com/andon/andon/internal/domain.Action}
  EscalationReason: {model: github.com/andon/andon/internal/domain.Escalation}
  DecisionOutcome: {model: github.com/andon/andon/internal/domain.Outcome}
  ScanAlertKind: {model: github.com/andon/andon/internal/domain.AlertKind}
  InboxKind: {model: github.com/andon/andon/internal/domain.InboxKind}
  FeedChange: {model: github.com/andon/andon/internal/domain.Change}
  AttemptOutcome: {model: github.com/andon/andon/internal/domain.AttemptOutcome}
  Verdict: {model: github.com/andon/andon/internal/domain.Verdict}
  Ruling: {model: github.com/andon/andon/internal/domain.Ruling}
  Judgment: {model: github.com/andon/andon/internal/domain.Judgment}
  Effect: {model: github.com/andon/andon/internal/policy.Effect}
  ReceiptStatus: {model: github.com/andon/andon/internal/domain.ReceiptStatus}
  ReceiptSource: {model: github.com/andon/andon/internal/domain.ReceiptSource}
  ModelCallResult: {model: github.com/andon/andon/internal/domain.CallResult}
  DefinitionChangeKind: {model: github.com/andon/andon/internal/definition.ChangeKind}

  # Objects
  Node: {model: github.com/andon/andon/ent.Row}
  Caller: {model: github.com/andon/andon/internal/access.Caller}
  Token: {model: github.com/andon/andon/ent.Token}
  Factory:
    model: github.com/andon/andon/internal/factory.Current
    fields: {definition: {resolver: true}}
  FactoryDiff: {model: github.com/andon/andon/internal/factory.Difference}
  FactoryVersion: {model: github.com/andon/andon/ent.FactoryVersion}
  DefinitionChange: {model: github.com/andon/andon/internal/definition.Change}
  Workflow:
    model: github.com/andon/andon/internal/definition.Workflow
    fields: {intakes: {resolver: true}, specialists: {resolver: true}, supervisor: {resolver: true}}
  Station:
    model: github.com/andon/andon/internal/definition.Station
    fields: {next: {resolver: true}, routes: {resolver: true}}
  Planner: {model: github.com/andon/andon/internal/definition.Planner}
  Memory: {model: github.com/andon/andon/ent.Note}
  WorkOrder:
    model: github.com/andon/andon/ent.WorkOrder
    fields: {factory: {resolver: true}}
  Budget:
    model: github.com/andon/andon/internal/domain.Budget
    fields: {cost: {resolver: true}, time: {resolver: true}}
  Usage:
    model: github.com/andon/andon/internal/domain.Usage
    fields: {cost: {resolver: true}}
  WorkOrderProgress: {model: github.com/andon/andon/internal/work.Progress}
  Replan: {model: github.com/andon/andon/ent.Replan}
  WorkOrderItem:
    model: github.com/andon/andon/ent.Item
    fields: {covers: {resolver: true}}
  Card:
    model: github.com/andon/andon/ent.Card
    fields: {factory: {resolver: true}}
  HandoffRefusal:
    model: github.com/andon/andon/internal/domain.HandoffRefusal
    fields: {createdAt: {fieldName: At}}
  Run:
    model: github.com/andon/andon/ent.Run
    fields: {factory: {resolver: true}}
  Failure: {model: github.com/andon/andon/internal/domain.Failure}
  RunMessage: {model: github.com/andon/andon/internal/domain.RunMessage}
  RunLeasePayload: {model: github.com/andon/andon/recovery.Lease}
  StopContext: {model: github.com/andon/andon/recovery.Context}
  Decision:
    model: github.com/andon/andon/ent.Decision
    fields: {factory: {resolver: true}}
  DecisionOption: {model: github.com/andon/andon/internal/domain.Option}
  OutcomeSum: {model: github.com/andon/andon/supervisor.OutcomeSum}
  SpendSum: {model: github.com/andon/andon/supervisor.SpendSum}
  Occupancy: {model: github.com/andon/andon/internal/work.Occupancy}
  ScanAlert:
    model: github.com/andon/andon/ent.Alert
    fields: {factory: {resolver: true}}
  InboxEntry:
    model: github.com/andon/andon/ent.InboxEntry
    fields: {factory: {resolver: true}}

  Attempt:
    model: github.com/andon/andon/ent.Attempt
    fields: {guardian: {resolver: true}}
  Observation: {model: github.com/andon/andon/recovery.Observation}
  Proposal: {model: github.com/andon/andon/internal/domain.Proposal}
  Permit: {model: github.com/andon/andon/ent.Permit}
  Receipt: {model: github.com/andon/andon/ent.Receipt}
  SignedEvent: {model: github.com/andon/andon/ent.Event}
  PolicyReplay: {model: github.com/andon/andon/internal/gate.Replay}
  RulingChange: {model: github.com/andon/andon/internal/gate.RulingChange}
  AgentTemplate: {model: github.com/andon/andon/internal/agenttemplate.Template}
  PreparedInput: {model: github.com/andon/andon/ent.ModelCall}

  # Simulation
  Simulation: {model: github.com/andon/andon/internal/simulate.Result}
  SimulationEnding: {model: github.com/andon/andon/internal/simulate.Ending}
  SimulationStep: {model: github.com/andon/andon/internal/simulate.Step}
  SimulationStepKind: {model: github.com/andon/andon/internal/simulate.StepKind}
  SimulatedItem: {model: github.com/andon/andon/internal/simulate.Item}
  SimulatedCard: {model: github.com/andon/andon/internal/simulate.Card}
  SimulatedInboxEntry: {model: github.com/andon/andon/internal/simulate.InboxEntry}
  SimulationExpectation: {model: github.com/andon/andon/internal/simulate.Expectation}

  # Inputs in which null differs from leaving a field out
  CardEditInput:
    fields: {input: {omittable: true}}

  # Inputs that the services take as they are
  RunReconcileInput: {model: github.com/andon/andon/recovery.Reconciliation}
  PolicyReplayInput: {model: github.com/andon/andon/internal/gate.ReplayRequest}
  AgentInstallInput: {model: github.com/andon/andon/internal/agenttemplate.Installation}
  TokenCreateInput: {model: github.com/andon/andon/internal/access.Grant}
  BudgetInput: {model: github.com/andon/andon/internal/budget.Input}
  UsageInput: {model: github.com/andon/andon/internal/budget.UsageInput}
  WorkOrderCreateInput: {model: github.com/andon/andon/internal/work.OrderRequest}
  WorkOrderItemInput: {model: github.com/andon/andon/internal/work.ItemSpec}
  CardSignalInput: {model: github.com/andon/andon/internal/work.SignalRequest}
  RunClaimInput: {model: github.com/andon/andon/internal/work.ClaimRequest}
  RunAttachInput: {model: github.com/andon/andon/recovery.AttachRequest}
  RunHeartbeatInput: {model: github.com/andon/andon/internal/work.Heartbeat}
  RunCompleteInput: {model: github.com/andon/andon/internal/work.Result}
  RunFailInput: {model: github.com/andon/andon/internal/work.FailureReport}
