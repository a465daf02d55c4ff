package gate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAPersonsGrantsEndWhenTheyCouldNoLongerMakeThem(t *testing.T) {
	type change struct {
		client.UserChangeInput
		removes bool
		want    string
	}
	EachCase(t, asking, map[string]change{
		"removed":    {removes: true, want: "REVOKED 0"},
		"demoted":    {UserChangeInput: client.UserChangeInput{Role: client.TokenRoleViewer}, want: "REVOKED 0"},
		"moved":      {UserChangeInput: client.UserChangeInput{Factories: []string{"elsewhere"}}, want: "REVOKED 0"},
		"unaffected": {UserChangeInput: client.UserChangeInput{Role: client.TokenRoleOperator, Name: "al"}, want: "ACTIVE 0"},
	}, func(t *testing.T, w *World, c change) {
		ctx, ada := t.Context(), w.Person("ada", client.TokenRoleOwner)
		_, input := aboutToGrant(t, w)
		brief := Must(ada.CreateToken(ctx, client.TokenCreateInput{Name: "brief", Role: client.TokenRoleOperator, ExpiresAt: w.Now().Add(time.Second)}))(t)
		require.Equal(t, "ada", Must(w.WithToken(brief.Secret).CreateGrant(ctx, input))(t).Grant.GrantedBy)
		w.Advance(time.Second)

		if c.UserID = ada.UserID; c.removes {
			Must(w.RemoveUser(ctx, ada.UserID))(t)
		} else {
			Must(w.ChangeUser(ctx, c.UserChangeInput))(t)
		}
		require.Equal(t, []string{c.want}, grantStates(t, w, client.GrantFilter{}))
	})
}
