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
  Ability: {model: github.com/andon/andon/internal/engine/access.Ability}
  TokenRole: {model: github.com/andon/andon/internal/base/domain.Role}
  Autonomy: {model: github.com/andon/andon/internal/base/domain.Autonomy}
  WorkOrderStatus: {model: github.com/andon/andon/internal/base/domain.OrderStatus}
  ReplanStatus: {model: github.com/andon/andon/internal/base/domain.ReplanStatus}
  WorkOrderItemStatus: {model: github.com/andon/andon/internal/base/domain.ItemStatus}
  CardStatus: {model: github.com/andon/andon/internal/base/domain.CardStatus}
  RunStatus: {model: github.com/andon/andon/internal/base/domain.RunStatus}
  RunKind: {model: github.com/andon/andon/internal/base/domain.RunKind}
  Recovery: {model: github.com/andon/andon/internal/base/domain.Recovery}
  StopCategory: {model: github.com/andon/andon/recovery.Category}
  StopSource: {model: github.com/andon/andon/internal/base/domain.StopSource}
  RecoveryAction: {model: github.com/andon/andon/recovery.Action}
  DispatchCertainty: {model: github.com/andon/andon/internal/base/domain.Certainty}
  Tier: {model: github.com/andon/andon/internal/base/domain.Tier}
  FailureClass: {model: github.com/andon/andon/internal/base/domain.FailureClass}
  DecisionTrigger: {model: github.com/andon/andon/internal/base/domain.Trigger}
  DecisionStatus: {model: github.com/andon/andon/internal/base/domain.DecisionStatus}
  Decider: {model: github.com/andon/andon/internal/base/domain.Decider}
  DecisionAction: {model: github.com/andon/andon/internal/base/domain.Action}
  EscalationReason: {model: github.com/andon/andon/internal/base/domain.Escalation}
  DecisionOutcome: {model: github.com/andon/andon/internal/base/domain.Outcome}
  ScanAlertKind: {model: github.com/andon/andon/internal/base/domain.AlertKind}
  QueueHoldKind: {model: github.com/andon/andon/internal/base/domain.HoldKind}
  Period: {model: github.com/andon/andon/internal/base/domain.Period}
  InboxKind: {model: github.com/andon/andon/internal/base/domain.InboxKind}
  FeedChange: {model: github.com/andon/andon/internal/base/domain.Change}
  AttemptOutcome: {model: github.com/andon/andon/internal/base/domain.AttemptOutcome}
  Verdict: {model: github.com/andon/andon/internal/base/domain.Verdict}
  Ruling: {model: github.com/andon/andon/internal/base/domain.Ruling}
  Judgment: {model: github.com/andon/andon/internal/base/domain.Judgment}
  Effect: {model: github.com/andon/andon/internal/spec/policy.Effect}
  ReceiptStatus: {model: github.com/andon/andon/internal/base/domain.ReceiptStatus}
  PromptAnswer: {model: github.com/andon/andon/internal/base/domain.PromptAnswer}
  ReceiptSource: {model: github.com/andon/andon/internal/base/domain.ReceiptSource}
  GrantScope: {model: github.com/andon/andon/internal/engine/grant.Scope}
  GrantStatus: {model: github.com/andon/andon/internal/engine/grant.Status}
  ModelCallResult: {model: github.com/andon/andon/internal/base/domain.CallResult}
  DefinitionChangeKind: {model: github.com/andon/andon/internal/spec/definition.ChangeKind}

  # Objects
  Node: {model: github.com/andon/andon/ent.Row}
  Caller: {model: github.com/andon/andon/internal/engine/access.Caller}
  Token: {model: github.com/andon/andon/ent.Token}
  User: {model: github.com/andon/andon/ent.User}
  UserAddPayload: {model: github.com/andon/andon/internal/engine/access.NewUser}
  UserRemovePayload: {model: github.com/andon/andon/internal/engine/access.Removal}
  Person: {model: github.com/andon/andon/internal/storage/evidence/chain.Person}
  Factory:
    model: github.com/andon/andon/internal/engine/factory.Current
    fields: {definition: {resolver: true}}
  FactoryDiff: {model: github.com/andon/andon/internal/engine/configure.Difference}
  FactoryVersion: {model: github.com/andon/andon/ent.FactoryVersion}
  DefinitionChange: {model: github.com/andon/andon/internal/spec/definition.Change}
  Workflow:
    model: github.com/andon/andon/internal/spec/definition.Workflow
    fields: {intakes: {resolver: true}, specialists: {resolver: true}, supervisor: {resolver: true}}
  Station:
    model: github.com/andon/andon/internal/spec/definition.Station
    fields: {next: {resolver: true}, routes: {resolver: true}}
  Planner: {model: github.com/andon/andon/internal/spec/definition.Planner}
  Memory: {model: github.com/andon/andon/ent.Note}
  WorkOrder:
    model: github.com/andon/andon/ent.WorkOrder
    fields: {factory: {resolver: true}}
  Budget:
    model: github.com/andon/andon/internal/base/domain.Budget
    fields: {cost: {resolver: true}, time: {resolver: true}}
  Usage:
    model: github.com/andon/andon/internal/base/domain.Usage
    fields: {cost: {resolver: true}}
  WorkOrderProgress: {model: github.com/andon/andon/internal/engine/work.Progress}
  Replan: {model: github.com/andon/andon/ent.Replan}
  WorkOrderItem:
    model: github.com/andon/andon/ent.Item
    fields: {covers: {resolver: true}, buildsOn: {resolver: true}, blockedBy: {resolver: true}}
  ItemState: {model: github.com/andon/andon/internal/engine/report.State}
  ItemStateCount: {model: github.com/andon/andon/internal/engine/report.StateCount}
  LandingCounts: {model: github.com/andon/andon/internal/engine/report.Landings}
  Effort: {model: github.com/andon/andon/internal/engine/report.Effort}
  FactoryOverview: {model: github.com/andon/andon/internal/engine/report.Overview}
  FactoryActivity: {model: github.com/andon/andon/internal/engine/report.Activity}
  StationActivity: {model: github.com/andon/andon/internal/engine/report.StationActivity}
  RungCount: {model: github.com/andon/andon/internal/engine/report.RungCount}
  DayOfWork: {model: github.com/andon/andon/internal/engine/report.Day}
  FailureCount: {model: github.com/andon/andon/internal/engine/report.FailureCount}
  QuestionCount: {model: github.com/andon/andon/internal/engine/report.QuestionCount}
  CapUse: {model: github.com/andon/andon/internal/engine/report.CapUse}
  Standstill: {model: github.com/andon/andon/internal/engine/report.Standstill}
  StandstillKind: {model: github.com/andon/andon/internal/engine/report.StandstillKind}
  Settlement: {model: github.com/andon/andon/internal/engine/report.Settlement}
  CardAct: {model: github.com/andon/andon/internal/engine/report.CardAct}
  CardActKind: {model: github.com/andon/andon/internal/engine/report.CardActKind}
  WorkOrderControls: {model: github.com/andon/andon/supervisor.OrderControls}
  FactoryPause: {model: github.com/andon/andon/internal/engine/report.FactoryPause}
  CardControls: {model: github.com/andon/andon/supervisor.CardControls}
  Card:
    model: github.com/andon/andon/ent.Card
    fields: {factory: {resolver: true}}
  HandoffRefusal:
    model: github.com/andon/andon/internal/base/domain.HandoffRefusal
    fields: {createdAt: {fieldName: At}}
  Run:
    model: github.com/andon/andon/ent.Run
    fields: {factory: {resolver: true}, log: {resolver: true}}
  Worker: {model: github.com/andon/andon/internal/engine/presence.Worker}
  Failure: {model: github.com/andon/andon/internal/base/domain.Failure}
  RunLog: {model: github.com/andon/andon/internal/engine/runlog.Part}
  RunMessage: {model: github.com/andon/andon/internal/base/domain.RunMessage}
  RunLeasePayload: {model: github.com/andon/andon/internal/engine/runs.Lease}
  Approvers: {model: github.com/andon/andon/recovery.Approvers}
  Approver: {model: github.com/andon/andon/internal/base/domain.Approver}
  LapsedApproval: {model: github.com/andon/andon/recovery.LapsedApproval}
  Total:
    model: github.com/andon/andon/internal/engine/total.Declared
    fields: {max: {resolver: true}, per: {resolver: true}, by: {resolver: true}, uses: {resolver: true}}
  StopContext: {model: github.com/andon/andon/recovery.Context}
  Decision:
    model: github.com/andon/andon/ent.Decision
    fields: {factory: {resolver: true}}
  DecisionOption: {model: github.com/andon/andon/internal/base/domain.Option}
  OutcomeSum: {model: github.com/andon/andon/supervisor.OutcomeSum}
  SpendSum: {model: github.com/andon/andon/supervisor.SpendSum}
  Occupancy: {model: github.com/andon/andon/internal/engine/work.Occupancy}
  Queue: {model: github.com/andon/andon/internal/engine/work.Queue}
  QueueHold: {model: github.com/andon/andon/internal/base/domain.Hold}
  CapHold: {model: github.com/andon/andon/internal/base/domain.CapHold}
  PeriodUse: {model: github.com/andon/andon/internal/engine/report.PeriodUse}
  AllPause: {model: github.com/andon/andon/ent.AllPause}
  ScanAlert:
    model: github.com/andon/andon/ent.Alert
    fields: {factory: {resolver: true}}
  InboxEntry:
    model: github.com/andon/andon/ent.InboxEntry
    fields: {factory: {resolver: true}}

  Attempt:
    model: github.com/andon/andon/ent.Attempt
    fields: {guardian: {resolver: true}}
  Observation: {model: github.com/andon/andon/internal/engine/runs.Observation}
  Proposal: {model: github.com/andon/andon/internal/base/domain.Proposal}
  Permit: {model: github.com/andon/andon/ent.Permit}
  Receipt: {model: github.com/andon/andon/ent.Receipt}
  Grant:
    model: github.com/andon/andon/ent.Grant
    fields: {factory: {resolver: true}, maxUses: {resolver: true}}
  GrantOffer: {model: github.com/andon/andon/internal/engine/gate.GrantOffer}
  GrantCreatePayload: {model: github.com/andon/andon/internal/engine/gate.Granted}
  SignedEvent: {model: github.com/andon/andon/ent.Event}
  PolicyReplay: {model: github.com/andon/andon/internal/engine/gate.Replay}
  RulingChange: {model: github.com/andon/andon/internal/engine/gate.RulingChange}
  AgentTemplate: {model: github.com/andon/andon/internal/spec/definition.Template}
  PreparedInput: {model: github.com/andon/andon/ent.ModelCall}

  # Commits and their landing
  Commits: {model: github.com/andon/andon/internal/base/domain.Commits}
  CommitsInput: {model: github.com/andon/andon/internal/base/domain.Commits}
  Dependency: {model: github.com/andon/andon/internal/engine/work.Dependency}
  LandingStatus: {model: github.com/andon/andon/internal/base/domain.LandingStatus}
  Landing:
    model: github.com/andon/andon/internal/base/domain.Landing
    fields: {createdAt: {fieldName: At}}
  LandingInput: {model: github.com/andon/andon/internal/engine/work.LandingReport}

  # Erasure
  Erasure:
    model: github.com/andon/andon/internal/engine/erase.Erasure
    fields: {createdAt: {fieldName: At}}
  ErasurePlan: {model: github.com/andon/andon/internal/engine/erase.Plan}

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
  PolicyReplayInput: {model: github.com/andon/andon/internal/engine/gate.ReplayRequest}
  GrantOfferInput: {model: github.com/andon/andon/internal/engine/gate.OfferRequest}
  GrantCreateInput: {model: github.com/andon/andon/internal/engine/gate.GrantRequest}
  AgentInstallInput: {model: github.com/andon/andon/internal/spec/definition.Installation}
  TokenCreateInput: {model: github.com/andon/andon/internal/engine/access.TokenRequest}
  UserAddInput: {model: github.com/andon/andon/internal/engine/access.UserRequest}
  UserChangeInput: {model: github.com/andon/andon/internal/engine/access.UserChange}
  BudgetInput: {model: github.com/andon/andon/internal/engine/budget.Input}
  UsageInput: {model: github.com/andon/andon/internal/engine/budget.UsageInput}
  WorkOrderCreateInput: {model: github.com/andon/andon/internal/engine/work.OrderRequest}
  WorkOrderItemInput: {model: github.com/andon/andon/internal/engine/work.ItemSpec}
  CardSignalInput: {model: github.com/andon/andon/internal/engine/work.SignalRequest}
  RunClaimInput: {model: github.com/andon/andon/internal/engine/work.TakeRequest}
  RunAttachInput: {model: github.com/andon/andon/internal/engine/runs.AttachRequest}
  RunHeartbeatInput: {model: github.com/andon/andon/internal/engine/work.Heartbeat}
  RunCompleteInput: {model: github.com/andon/andon/internal/engine/work.Result}
  RunLogAppendInput: {model: github.com/andon/andon/internal/engine/work.LogRequest}
  LogBatchInput: {model: github.com/andon/andon/internal/engine/runlog.Batch}
  RunFailInput: {model: github.com/andon/andon/internal/engine/work.FailureReport}
