package sdk_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/andon/andon/client"
)

// goDriverVariable makes the test binary the Go client's driver, which a scenario can then kill.
const goDriverVariable = "SDK_TEST_GO_DRIVER"

// goSession is what the Go driver keeps from one "open" to the next.
type goSession struct {
	opened   command
	api      *client.Client
	executor *client.Executor
	cancels  map[string]context.CancelFunc
}

func serveGoDriver(in io.Reader, out io.Writer) {
	var (
		session *goSession
		writing sync.Mutex
	)
	reply := func(id string, value json.RawMessage, err error) {
		writing.Lock()
		defer writing.Unlock()
		_ = json.NewEncoder(out).Encode(answerFor(id, value, err))
	}
	for commands := json.NewDecoder(in); ; {
		var c command
		err := commands.Decode(&c)
		switch {
		case err != nil:
			return
		case c.Do == "open":
			session, err = openGoSession(c)
			reply(c.ID, nil, err)
		case c.Do == "cancel", c.Do == "drain":
			session.cancels[cmp.Or(c.Call, "work")]()
			reply(c.ID, nil, nil)
		default:
			ctx, cancel := context.WithCancel(context.Background())
			session.cancels[c.ID], session.cancels[c.Do] = cancel, cancel
			go func(session *goSession) {
				value, err := session.carryOut(ctx, c)
				reply(c.ID, value, err)
			}(session)
		}
	}
}

var errBankRefused = errors.New("the bank refused")

func answerFor(id string, value json.RawMessage, err error) answer {
	switch {
	case err == nil && json.Valid(value):
		return answer{ID: id, Outcome: "ok", Value: value}
	case err == nil:
		return answer{ID: id, Outcome: "ok"}
	case errors.Is(err, errBankRefused):
		return answer{ID: id, Outcome: "notDone"}
	case errors.Is(err, client.ErrPaused):
		return answer{ID: id, Outcome: "paused"}
	case errors.Is(err, context.Canceled):
		return answer{ID: id, Outcome: "cancelled"}
	default:
		return answer{ID: id, Outcome: "error", Code: string(client.CodeOf(err)), Message: err.Error()}
	}
}

func openGoSession(c command) (s *goSession, err error) {
	s = &goSession{opened: c, cancels: map[string]context.CancelFunc{}}
	config := client.ExecutorConfig{
		RunID: c.RunID, Patience: time.Duration(c.PatienceMs) * time.Millisecond, NoWait: c.Wait != nil && !*c.Wait, Resumable: c.Key != "" || c.RunID != "",
	}
	if c.CredentialFile != "" {
		config.Resumable = false
		err = errors.Join(os.Setenv("ANDON_SERVER", c.Server), os.Setenv("ANDON_RUN_ID", c.RunID), os.Setenv("ANDON_RUN_TOKEN_FILE", c.CredentialFile))
		if err == nil {
			s.executor, err = client.WorkerExecutor(config)
		}
		return s, err
	}
	if s.api, err = client.New(c.Server, c.Token); err != nil {
		return nil, err
	}
	if c.Factory != "" {
		config.NewRun = func(ctx context.Context, key string) (client.StartedRun, error) {
			return s.api.StartRun(ctx, client.RunStartInput{Factory: c.Factory, Policy: c.Policy, Task: c.Task, IdempotencyKey: cmp.Or(c.Key, key)})
		}
	}
	s.executor = s.api.Executor(config)
	return s, nil
}

func (s *goSession) carryOut(ctx context.Context, c command) (json.RawMessage, error) {
	switch x := s.executor; c.Do {
	case "call":
		return s.call(ctx, x, c.toolCall)
	case "ask":
		if _, err := x.AsRun().AskForClarification(ctx, c.Question); err != nil {
			return nil, err
		}
		messages, err := x.Wait(ctx)
		if len(messages) == 0 {
			return nil, err
		}
		return json.Marshal(messages[len(messages)-1].Text)
	case "complete":
		if _, err := x.Wait(ctx); err != nil {
			return nil, err
		}
		_, err := x.AsRun().CompleteRun(ctx, client.RunCompleteInput{RunID: x.RunID()})
		return nil, err
	case "draft":
		pay := client.ToolInput{Name: "pay", InputSchema: []byte(`{"properties": {"invoice": {"type": "string"}, "amount": {"type": "number"}}}`)}
		definition, err := s.api.DraftPolicy(ctx, client.PolicyDraftInput{Factory: s.opened.Factory, Policy: s.opened.Policy, Tools: []client.ToolInput{pay}})
		if err != nil {
			return nil, err
		}
		return json.Marshal(definition)
	case "work":
		return nil, s.work(ctx, c)
	default:
		return nil, fmt.Errorf("there is no command %q", c.Do)
	}
}

func (s *goSession) call(ctx context.Context, x *client.Executor, call toolCall) (json.RawMessage, error) {
	arguments, err := json.Marshal(call.Arguments)
	if err != nil {
		return nil, err
	}
	proposal := client.ProposalInput{Action: client.Action{Name: call.Action, Arguments: arguments}}
	result, err := x.Do(ctx, proposal, func(ctx context.Context) (json.RawMessage, error) { return s.askBank(ctx, "/pay", arguments) })
	if tell := client.Tell(err); tell != "" {
		return json.Marshal(tell)
	}
	return result, err
}

func (s *goSession) askBank(ctx context.Context, path string, body []byte) (json.RawMessage, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.opened.Bank+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
		return io.ReadAll(response.Body)
	case http.StatusNonAuthoritativeInfo:
		return json.RawMessage("{"), nil
	case http.StatusUnprocessableEntity:
		return nil, client.NotDone(errBankRefused)
	default:
		return nil, errors.New(response.Status)
	}
}
