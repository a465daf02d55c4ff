package graph

import (
	"context"

	"github.com/andon/andon/graph/generated"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/total"
)

type totalResolver struct{ *resolver }

func (r *resolver) Total() generated.TotalResolver { return totalResolver{r} }

func (factoryResolver) Totals(_ context.Context, current *factory.Current) ([]*total.Declared, error) {
	return total.List(current), nil
}

func (totalResolver) Max(_ context.Context, t *total.Declared) (string, error) {
	return t.Max.String(), nil
}

func (totalResolver) Per(_ context.Context, t *total.Declared) (string, error) {
	return document.FormatDuration(t.Per), nil
}

func (totalResolver) By(_ context.Context, t *total.Declared) (*string, error) {
	return orNull(t.By.String()), nil
}

func (r totalResolver) Uses(ctx context.Context, t *total.Declared, key *string) ([]*model.TotalUse, error) {
	uses, err := t.Uses(ctx, r.Store.Read, r.Store.Now(), orZero(key))
	if err != nil {
		return nil, err
	}
	shown := make([]*model.TotalUse, len(uses))
	for i, use := range uses {
		shown[i] = &model.TotalUse{Key: orNull(use.Key), Used: use.Used.String()}
	}
	return shown, nil
}
