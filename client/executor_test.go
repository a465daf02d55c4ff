package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	. "github.com/andon/andon/internal/test/servertest"
)

const bank = shop + `
policies:
  till:
    actions:
      pay: {effect: transaction, once: arguments.invoice}
      wire: {effect: transaction, service: bank}
    rules:
      - deny: arguments.amount > 1000
      - ask: arguments.amount > 100
      - allow: "true"
`

// desk is an executor in a run that stands alone, and the owner who answers it.
type desk struct {
	*client.Executor
	t      *testing.T
	owner  *client.Client
	token  string
	config client.ExecutorConfig
	pauses chan client.StopContext
	paid   atomic.Int32
}

func openDesk(t *testing.T, backend Backend) *desk {
	t.Helper()
	owner, token := startShop(t, backend)
	Must(owner.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: bank}))(t)
	started := Must(owner.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "till", Task: "Pay up"}))(t)
	d := &desk{t: t, owner: owner, token: token, pauses: make(chan client.StopContext, 8)}
	d.config = client.ExecutorConfig{RunID: started.ID, Credential: started.Credential, OnPause: func(stop client.StopContext) { d.pauses <- stop }}
	d.Executor = owner.Executor(d.config)
	return d
}

// behindProxy lets a test see, change or lose the answers that the executor gets.
func (d *desk) behindProxy(see func(*http.Response) error) *desk {
	d.Executor = Must(client.New(agenttest.Proxy(d.t, d.owner.URL(), see), d.token))(d.t).Executor(d.config)
	return d
}

func payment(invoice string, amount int) client.ProposalInput {
	return client.ProposalInput{Action: client.Action{Name: "pay", Arguments: fmt.Appendf(nil, `{"invoice":%q,"amount":%d}`, invoice, amount)}}
}

func (d *desk) pay(ctx context.Context, invoice string, amount int) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := d.Do(ctx, payment(invoice, amount), func(context.Context) (json.RawMessage, error) {
			d.paid.Add(1)
			return json.RawMessage(`{"paid":true}`), nil
		})
		done <- err
	}()
	return done
}

func (d *desk) approve() { agenttest.Approve(d.t, d.owner, d.RunID()) }

func (d *desk) record() []string { return agenttest.Record(d.t, d.owner, d.RunID()) }

func errorAs[E error](t *testing.T, err error) E {
	t.Helper()
	var target E
	require.ErrorAs(t, err, &target)
	return target
}

func TestAPauseHoldsEveryCallUntilTheApproval(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		d := openDesk(t, backend)
		large := d.pay(t.Context(), "A", 700)
		require.Equal(t, "APPROVAL_REQUIRED", (<-d.pauses).ReasonCode)
		small, other := d.pay(t.Context(), "B", 7), d.pay(t.Context(), "C", 7)
		require.Equal(t, []string{"STOPPED"}, d.record())
		require.Zero(t, d.paid.Load())

		d.approve()
		require.NoError(t, errors.Join(<-large, <-small, <-other))
		require.EqualValues(t, 3, d.paid.Load())
		require.Equal(t, []string{"STOPPED", "PERMITTED SUCCEEDED", "PERMITTED SUCCEEDED", "PERMITTED SUCCEEDED"}, d.record())
	})
}

func TestWhatGetsNoPermitIsATypedError(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), openDesk(t, SQLite)
	declined := d.pay(ctx, "A", 700)
	<-d.pauses
	Must(d.owner.DeclineRun(ctx, client.RunMessageInput{RunID: d.RunID(), Message: "Ask for a discount."}))(t)
	told := errorAs[*client.MessageError](t, <-declined)
	require.True(t, told.Declined())
	require.ErrorContains(t, told, "declined: Ask for a discount.")

	require.NoError(t, <-d.pay(ctx, "A", 70))
	require.NotEmpty(t, errorAs[*client.RejectedError](t, <-d.pay(ctx, "A", 70)).Reason)
	for range 2 {
		require.Equal(t, "POLICY_DENIED", errorAs[*client.StoppedError](t, <-d.pay(ctx, "B", 7000)).Stop.ReasonCode)
	}
	require.EqualValues(t, 1, d.paid.Load())
}

func TestAWaitEndsWithItsContextOrItsRun(t *testing.T) {
	t.Parallel()
	d := openDesk(t, SQLite)
	ctx, cancel := context.WithCancel(t.Context())
	impatient := d.pay(ctx, "A", 700)
	<-d.pauses
	cancel()
	require.ErrorIs(t, errorAs[*client.StoppedError](t, <-impatient), context.Canceled)

	patient := d.pay(t.Context(), "A", 700)
	<-d.pauses
	Must(d.owner.RevokeRun(t.Context(), d.RunID()))(t)
	require.Equal(t, client.RunStatusRevoked, errorAs[*client.StoppedError](t, <-patient).Status)
	require.Zero(t, d.paid.Load())
}

func TestTheReceiptIsUnknownWithoutProof(t *testing.T) {
	t.Parallel()
	refused := client.NotDone(errors.New("no such account"))
	for name, test := range map[string]struct {
		act  func(cancel func()) (json.RawMessage, error)
		want string
	}{
		"a refusal":       {func(func()) (json.RawMessage, error) { return nil, fmt.Errorf("pay: %w", refused) }, "FAILED"},
		"half a refusal":  {func(func()) (json.RawMessage, error) { return nil, errors.Join(refused, os.ErrClosed) }, "UNKNOWN"},
		"an error":        {func(func()) (json.RawMessage, error) { return nil, os.ErrDeadlineExceeded }, "UNKNOWN"},
		"a panic":         {func(func()) (json.RawMessage, error) { panic("out of ink") }, "UNKNOWN"},
		"a cancellation":  {func(cancel func()) (json.RawMessage, error) { cancel(); return nil, context.Canceled }, "UNKNOWN"},
		"a broken result": {func(func()) (json.RawMessage, error) { return json.RawMessage(`{`), nil }, "SUCCEEDED"},
		"a huge result":   {func(func()) (json.RawMessage, error) { return json.Marshal(strings.Repeat("x", 2<<20)) }, "SUCCEEDED"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := openDesk(t, SQLite)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			do := func() {
				_, err := d.Do(ctx, payment("A", 7), func(context.Context) (json.RawMessage, error) { return test.act(cancel) })
				require.Equal(t, test.want == "SUCCEEDED", err == nil, err)
			}
			if name == "a panic" {
				require.PanicsWithValue(t, "out of ink", do)
			} else {
				do()
			}
			require.Equal(t, []string{"PERMITTED " + test.want}, d.record())
		})
	}
}

func TestNotDoneFromAnActionWithinAnotherProvesNothingAboutThatOne(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		d, refused := openDesk(t, backend), client.NotDone(errors.New("no such account"))
		_, err := d.Do(t.Context(), payment("outer", 7), func(ctx context.Context) (json.RawMessage, error) {
			return d.Do(ctx, payment("inner", 7), func(context.Context) (json.RawMessage, error) { return nil, refused })
		})
		require.ErrorIs(t, err, refused)
		require.Equal(t, []string{"PERMITTED UNKNOWN", "PERMITTED FAILED"}, d.record())
	})
}

func TestTheNextCallIsToldHowAnUnknownActionWasReconciled(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), openDesk(t, SQLite)
	var elsewhere client.Claim
	require.NoError(t, json.Unmarshal(Must(json.Marshal(Must(d.Claim(ctx, payment("A", 7)))(t)))(t), &elsewhere))
	require.NoError(t, d.owner.WithToken("").Report(ctx, elsewhere, client.ReceiptInput{Status: client.ReceiptStatusUnknown}))
	Must(d.owner.ReconcileRun(ctx, client.RunReconcileInput{RunID: d.RunID(), PermitID: elsewhere.PermitID, Happened: true, Note: "It is in the books."}))(t)
	Must(d.owner.RetryRun(ctx, client.RunRetryInput{RunID: d.RunID()}))(t)

	require.ErrorContains(t, errorAs[*client.MessageError](t, <-d.pay(ctx, "B", 7)), "It is in the books.")
	require.NoError(t, <-d.pay(ctx, "B", 7))
}

func TestARecoveryThatOvertakesTheReadOfAPausedRunIsNotMissed(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), openDesk(t, SQLite)
	var (
		claim client.Claim
		once  sync.Once
	)
	// The run is recovered after it has refused a proposal, and before the executor asks why.
	d.behindProxy(func(response *http.Response) (err error) {
		if response.StatusCode != http.StatusConflict {
			return nil
		}
		once.Do(func() {
			_, unreconciled := d.owner.ReconcileRun(ctx, client.RunReconcileInput{RunID: d.RunID(), PermitID: claim.PermitID, Happened: true, Note: "It is in the books."})
			_, unretried := d.owner.RetryRun(ctx, client.RunRetryInput{RunID: d.RunID()})
			err = errors.Join(unreconciled, unretried)
		})
		return err
	})
	claim = Must(d.Claim(ctx, payment("A", 7)))(t)
	require.NoError(t, d.owner.Report(ctx, claim, client.ReceiptInput{Status: client.ReceiptStatusUnknown}))

	require.ErrorContains(t, errorAs[*client.MessageError](t, <-d.pay(ctx, "B", 7)), "It is in the books.")
	require.NoError(t, <-d.pay(ctx, "B", 7))
}

func TestAnAllowedActionCostsTwoRequests(t *testing.T) {
	t.Parallel()
	var sent []string
	d := openDesk(t, SQLite).behindProxy(func(response *http.Response) error {
		sent = append(sent, path.Base(response.Request.URL.Path))
		return nil
	})
	require.NoError(t, <-d.pay(t.Context(), "A", 7))
	require.Equal(t, []string{"attempts", "receipt"}, sent)
}

func TestLostAnswersRepeatNothing(t *testing.T) {
	t.Parallel()
	var seen sync.Map
	d := openDesk(t, SQLite).behindProxy(func(response *http.Response) error {
		if _, again := seen.LoadOrStore(response.Request.URL.Path, true); !again {
			return os.ErrDeadlineExceeded
		}
		return nil
	})
	require.NoError(t, <-d.pay(t.Context(), "A", 7))
	require.EqualValues(t, 1, d.paid.Load())
	require.Equal(t, []string{"PERMITTED SUCCEEDED"}, d.record())
}

func TestALostPermitThatCannotBeAskedForAgainIsTakenBack(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		meanwhile := make(chan func(), 1)
		d := openDesk(t, backend).behindProxy(func(*http.Response) error {
			select {
			case happen := <-meanwhile:
				happen()
				return os.ErrDeadlineExceeded
			default:
				return nil
			}
		})
		ctx, cancel := context.WithCancel(t.Context())
		meanwhile <- cancel
		require.ErrorIs(t, <-d.pay(ctx, "A", 7), context.Canceled)

		meanwhile <- func() { _, _ = d.owner.AttachRun(t.Context(), client.RunAttachInput{RunID: d.RunID()}) }
		require.NoError(t, <-d.pay(t.Context(), "A", 7), "the credential that claimed it was replaced")
		require.Equal(t, []string{"PERMITTED FAILED", "PERMITTED FAILED", "PERMITTED SUCCEEDED"}, d.record())
		require.EqualValues(t, 1, d.paid.Load())
	})
}

func TestAnExpiredPermitStartsNothingAndIsTakenBack(t *testing.T) {
	t.Parallel()
	d := openDesk(t, SQLite).behindProxy(agenttest.ExpirePermit)
	require.ErrorContains(t, <-d.pay(t.Context(), "A", 7), "the permit expired")
	require.Zero(t, d.paid.Load())
	require.Equal(t, []string{"PERMITTED FAILED"}, slices.Compact(d.record()))
}

func TestAServerThatGivesNoPermitsLifeIsNamedAsOlder(t *testing.T) {
	t.Parallel()
	d := openDesk(t, SQLite).behindProxy(func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(strings.NewReader(strings.Replace(string(body), "startWithinMs", "somethingElse", 1)))
		return err
	})
	require.ErrorContains(t, <-d.pay(t.Context(), "A", 7), "upgrade the server first")
	require.Equal(t, []string{"PERMITTED FAILED"}, d.record())
}

func TestAKeyNamesThePermitOfItsOwnRunOnly(t *testing.T) {
	t.Parallel()
	ctx, d, pay := t.Context(), openDesk(t, SQLite), payment("A", 7).Action
	step := client.StepAnswer{Proposal: &client.Proposal{Action: pay.Name, Arguments: pay.Arguments}}
	step.Answer = Must(d.AsRun().Propose(ctx, pay, client.ProposeOptions{IdempotencyKey: "k"}))(t)
	claim, failed := Must(d.ClaimStep(ctx, step))(t), client.ReceiptInput{Status: client.ReceiptStatusFailed}

	other := Must(d.owner.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "till", Task: "Pay more"}))(t)
	require.Equal(t, "NOT_FOUND", Code(d.owner.WithToken(other.Credential).SendReceiptByKey(ctx, "k", failed)))
	require.Equal(t, "INVALID_INPUT", Code(d.AsRun().SendReceiptByKey(ctx, "", failed)))
	require.Equal(t, claim.PermitID, Must(d.AsRun().SendReceiptByKey(ctx, "k", failed))(t).ID)
}

func TestUnderAWorkerTheCredentialComesFromItsFile(t *testing.T) {
	ctx, d, file := t.Context(), openDesk(t, SQLite), filepath.Join(t.TempDir(), "token")
	t.Setenv("ANDON_RUN_TOKEN_FILE", "")
	_, err := client.WorkerExecutor(d.config)
	require.ErrorIs(t, err, client.ErrNoWorker)

	t.Setenv("ANDON_SERVER", d.owner.URL())
	t.Setenv("ANDON_RUN_ID", d.RunID())
	t.Setenv("ANDON_RUN_TOKEN_FILE", file)
	require.NoError(t, os.WriteFile(file, []byte(d.config.Credential), 0o600))
	d.Executor = Must(client.WorkerExecutor(client.ExecutorConfig{OnPause: d.config.OnPause}))(t)
	done := d.pay(ctx, "A", 700)
	<-d.pauses
	d.approve()
	lease := Must(d.owner.AttachRun(ctx, client.RunAttachInput{RunID: d.RunID()}))(t)
	require.NoError(t, os.WriteFile(file, []byte(lease.Credential), 0o600))
	require.NoError(t, <-done)
	require.Equal(t, []string{"STOPPED", "PERMITTED SUCCEEDED"}, d.record())
}

func TestWaitReturnsTheAnswerToAQuestion(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), openDesk(t, SQLite)
	Must(d.AsRun().AskForClarification(ctx, "Which account?"))(t)
	Must(d.owner.ClarifyRun(ctx, client.RunMessageInput{RunID: d.RunID(), Message: "The second."}))(t)
	require.Equal(t, "The second.", Must(d.Wait(ctx))(t)[0].Text)
	require.Empty(t, Must(d.Wait(ctx))(t))
}

func TestACallWhoseContextHasEndedSendsNothing(t *testing.T) {
	t.Parallel()
	d := openDesk(t, SQLite).behindProxy(func(response *http.Response) error {
		t.Error("it sent", response.Request.URL)
		return nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		require.ErrorIs(t, <-d.pay(ctx, "A", 7), context.Canceled)
	}
}
