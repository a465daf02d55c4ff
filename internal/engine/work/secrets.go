package work

import (
	"slices"

	"github.com/andon/andon/internal/base/secret"
)

// masked returns the request with the secrets in its words masked. Inputs are for workers, and stay as they are.
func (r OrderRequest) masked(secrets *secret.Masker) OrderRequest {
	r.Goal, r.Items = secrets.Text(r.Goal), slices.Clone(r.Items)
	for i, item := range r.Items {
		r.Items[i].Title = secrets.Text(item.Title)
	}
	return r
}
