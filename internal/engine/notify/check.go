package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/delivery"
	"github.com/andon/andon/internal/storage/store"
)

// Check describes a sound receiver, or says what is wrong with it. It sends no notification:
// it reads how the last try went, and opens a connection.
func (r *Receiver) Check(ctx context.Context, db store.Config) (string, error) {
	var (
		last     *ent.Delivery
		waiting  int
		misspelt string
	)
	unread := store.Inspect(ctx, db, func(db *ent.Client) (err error) {
		if misspelt, err = r.route.misspelt(ctx, db); err != nil {
			return err
		}
		its := delivery.Receiver(r.key)
		if waiting, err = db.Delivery.Query().Where(its, delivery.DueAtNotNil()).Count(ctx); err != nil {
			return err
		}
		last, err = db.Delivery.Query().Where(its, delivery.TriedAtNotNil()).Order(ent.Desc(delivery.FieldTriedAt)).First(ctx)
		return ent.MaskNotFound(err)
	})
	if misspelt != "" {
		return "", errors.New(misspelt)
	}
	const advice = "check its URL, and that it is running"
	if last != nil && last.Failure != "" {
		return "", fmt.Errorf("the last try, at %s, failed because %s (%d waiting); %s", last.TriedAt.UTC().Format(time.RFC3339), last.Failure, waiting, advice)
	}
	if err := r.connect(ctx); err != nil {
		return "", fmt.Errorf("%s (%d waiting); %s", describe(err), waiting, advice)
	}
	switch {
	case unread != nil:
		return "takes connections; the store has no deliveries to show", nil //nolint:nilerr // The store has a check of its own.
	case last == nil:
		return fmt.Sprintf("takes connections; nothing has been delivered lately (%d waiting)", waiting), nil
	default:
		return fmt.Sprintf("took its last notification at %s (%d waiting)", last.TriedAt.UTC().Format(time.RFC3339), waiting), nil
	}
}

// connect opens and closes a connection to where a notification would go first.
func (r *Receiver) connect(ctx context.Context) error {
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: r.url})
	if err != nil {
		return err
	}
	first := cmp.Or(proxy, r.url)
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(first.Hostname(), cmp.Or(first.Port(), first.Scheme)))
	if err != nil {
		return err
	}
	return conn.Close()
}
