schema: ../graph/schema/*.graphql
operations: annotated.graphql # internal/generate writes it from operations/*.graphql.
generated: generated.go
package: client

bindings:
  Cursor: {type: string}
  FeedCursor: {type: string}
  JSON: {type: encoding/json.RawMessage}
  Long: {type: int64}
  Time: {type: time.Time}

  # Inputs are written by hand, so that what is unset is left out. A test holds them to the schema.
  AgentInstallInput: {type: github.com/andon/andon/client.AgentInstallInput}
  AgentSetInput: {type: github.com/andon/andon/client.AgentSetInput}
  BudgetInput: {type: github.com/andon/andon/client.BudgetInput}
  CardEditInput: {type: github.com/andon/andon/client.CardEditInput}
  CardEscalateInput: {type: github.com/andon/andon/client.CardEscalateInput}
  CardFilter: {type: github.com/andon/andon/client.CardFilter}
  CardSignalInput: {type: github.com/andon/andon/client.CardSignalInput}
  CommitsInput: {type: github.com/andon/andon/client.CommitsInput}
  DecisionFilter: {type: github.com/andon/andon/client.DecisionFilter}
  DecisionResolveInput: {type: github.com/andon/andon/client.DecisionResolveInput}
  FactoryApplyInput: {type: github.com/andon/andon/client.FactoryApplyInput}
  FactoryDiffInput: {type: github.com/andon/andon/client.FactoryDiffInput}
  FactoryRollbackInput: {type: github.com/andon/andon/client.FactoryRollbackInput}
  FactorySimulateInput: {type: github.com/andon/andon/client.FactorySimulateInput}
  GrantCreateInput: {type: github.com/andon/andon/client.GrantCreateInput}
  GrantFilter: {type: github.com/andon/andon/client.GrantFilter}
  GrantOfferInput: {type: github.com/andon/andon/client.GrantOfferInput}
  InboxFilter: {type: github.com/andon/andon/client.InboxFilter}
  LandingInput: {type: github.com/andon/andon/client.LandingInput}
  LandingRecordInput: {type: github.com/andon/andon/client.LandingRecordInput}
  LogBatchInput: {type: github.com/andon/andon/client.LogBatchInput}
  MemorySetInput: {type: github.com/andon/andon/client.MemorySetInput}
  PermitFilter: {type: github.com/andon/andon/client.PermitFilter}
  PlannerSetInput: {type: github.com/andon/andon/client.PlannerSetInput}
  PolicyReplayInput: {type: github.com/andon/andon/client.PolicyReplayInput}
  RunApproveInput: {type: github.com/andon/andon/client.RunApproveInput}
  RunAttachInput: {type: github.com/andon/andon/client.RunAttachInput}
  RunClaimInput: {type: github.com/andon/andon/client.RunClaimInput}
  RunCompleteInput: {type: github.com/andon/andon/client.RunCompleteInput}
  RunFailInput: {type: github.com/andon/andon/client.RunFailInput}
  RunFilter: {type: github.com/andon/andon/client.RunFilter}
  RunHeartbeatInput: {type: github.com/andon/andon/client.RunHeartbeatInput}
  RunLogAppendInput: {type: github.com/andon/andon/client.RunLogAppendInput}
  RunMessageInput: {type: github.com/andon/andon/client.RunMessageInput}
  RunReconcileInput: {type: github.com/andon/andon/client.RunReconcileInput}
  RunRetryInput: {type: github.com/andon/andon/client.RunRetryInput}
  ScanAlertFilter: {type: github.com/andon/andon/client.ScanAlertFilter}
  SpecialistSetInput: {type: github.com/andon/andon/client.SpecialistSetInput}
  SupervisorSetInput: {type: github.com/andon/andon/client.SupervisorSetInput}
  TokenCreateInput: {type: github.com/andon/andon/client.TokenCreateInput}
  UserAddInput: {type: github.com/andon/andon/client.UserAddInput}
  UserChangeInput: {type: github.com/andon/andon/client.UserChangeInput}
  WorkOrderBudgetSetInput: {type: github.com/andon/andon/client.WorkOrderBudgetSetInput}
  WorkOrderCreateInput: {type: github.com/andon/andon/client.WorkOrderCreateInput}
  WorkOrderFilter: {type: github.com/andon/andon/client.WorkOrderFilter}
