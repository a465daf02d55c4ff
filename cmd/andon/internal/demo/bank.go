package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/andon/andon/cmd/andon/internal/local"
)

// The invoices of the demo's second order.
const (
	approvedInvoice   = "INV-201"
	unansweredInvoice = "INV-202"
)

const (
	// envBank tells the workers' program where the bank is.
	envBank         = "DEMO_BANK"
	bankTimeout     = 10 * time.Second
	maxPaymentBytes = 4 << 10
)

// payment is as much of the arguments of "pay" as the bank's books need.
type payment struct {
	Invoice string `json:"invoice"`
}

// bank takes every payment that it is sent, repeats included, so only Andon prevents a second one.
type bank struct {
	url    string
	server *http.Server

	mu   sync.Mutex
	paid map[string]int
}

func openBank(ctx context.Context, fail context.CancelCauseFunc) (*bank, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the demo's bank: %w", err)
	}
	b := &bank{url: local.URL(listener), paid: map[string]int{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /payments", b.take)
	b.server = &http.Server{Handler: mux, ReadTimeout: bankTimeout}
	go func() {
		if err := b.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			fail(backgroundError{fmt.Errorf("the demo's bank failed: %w", err)})
		}
	}()
	return b, nil
}

func (b *bank) take(w http.ResponseWriter, r *http.Request) {
	var sent payment
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxPaymentBytes)).Decode(&sent); err != nil || sent.Invoice == "" {
		http.Error(w, "a payment must name its invoice", http.StatusBadRequest)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.paid[sent.Invoice]++
	if sent.Invoice == unansweredInvoice {
		panic(http.ErrAbortHandler) // The money has moved, and the line goes dead.
	}
	w.WriteHeader(http.StatusCreated)
}

func (b *bank) timesPaid(invoice string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.paid[invoice]
}
