package access_test

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// who is what the server takes a client for, or its refusal.
func who(t *testing.T, as *client.Client) string {
	t.Helper()
	me, err := as.Me(t.Context())
	if err != nil {
		return Code(me, err)
	}
	return fmt.Sprint(me.Name, " ", me.Role, " ", me.Groups, " ", me.Factories)
}

func orderAs(t *testing.T, as *client.Client) client.WorkOrder {
	t.Helper()
	items := []client.WorkOrderItemInput{{Key: "a", Title: "a", Intake: "docs/write"}}
	return Must(as.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "Ship it", Items: items}))(t)
}

// signedBy returns the person in a subject's latest event of a type.
func signedBy(t *testing.T, w *World, subject, eventType string) chain.Person {
	t.Helper()
	rows := w.Server.Engine().Store.Read.Event.Query().Where(event.Subject(subject), event.Type(eventType)).Order(event.BySeq()).AllX(t.Context())
	require.NotEmpty(t, rows, eventType)
	return Must(evidence.ReadStored(string(rows[len(rows)-1].Jws)))(t).Person
}

func requireSound(t *testing.T, w *World) {
	t.Helper()
	require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)
}

func TestWhatAPersonDoesWithAnyOfTheirTokensNamesThem(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ada := w.Person("Ada Lovelace", client.TokenRoleOwner, "finance")
		script, named := MakeToken(t, ada.Client, "script", client.TokenRoleOperator), chain.Person{ID: ada.UserID, Name: "Ada Lovelace"}
		require.Equal(t, "Ada Lovelace OPERATOR [finance] []", who(t, script.Client))

		order := orderAs(t, script.Client)
		require.Equal(t, []string{named.ID, named.Name}, []string{order.OrdererID, order.OrderedBy})
		require.Equal(t, named, signedBy(t, w, order.ID, "order.created"))

		require.Equal(t, "bank SERVICE [] []", who(t, MakeToken(t, ada.Client, "bank", client.TokenRoleService).Client))
		box := MakeToken(t, ada.Client, "box", client.TokenRoleWorker)
		run := Must(box.ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t).Run
		require.Equal(t, "box", w.Server.Engine().Store.Read.Run.GetX(t.Context(), run.ID).Worker)
		require.Zero(t, signedBy(t, w, run.ID, "run.started"), "a worker is no person")

		order = orderAs(t, w.Client)
		require.Equal(t, chain.Person{Name: "owner"}, chain.Person{ID: order.OrdererID, Name: order.OrderedBy})
		require.Zero(t, signedBy(t, w, order.ID, "order.created"))
		requireSound(t, w)
	})
}

func TestTheLocalOwnerSignsWithTheAccountsName(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.LocalToken = "andon_local_secret" })
	order, name := orderAs(t, w.WithToken("andon_local_secret")), Must(user.Current())(t).Username+" (local)"
	require.Equal(t, name, order.OrderedBy)
	require.Equal(t, chain.Person{Name: name}, signedBy(t, w, order.ID, "order.created"))
}

func TestNoNameCanBeTakenForAnothers(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	earlier := MakeToken(t, w.Client, "ADA coe", client.TokenRoleOperator)
	w.Person("Ada Coe", client.TokenRoleViewer)
	for code, names := range map[string][]string{
		"CONFLICT": {"Ada Coe", "ada coe", "AdaCoe", "Ａda Coe", "Аdа Сое"},
		"INVALID_INPUT": {
			"", " ", "-", "Ada  Coe", " bob", "Ada\u00a0Coe", "Ada\u200bCoe", "bob\u3164", "bob\n", "bob\x00", "\u202ebob", "bob (token)",
			"local", "System", "ѕystem", "owner", strings.Repeat("a", 201),
		},
	} {
		for _, name := range names {
			require.Equal(t, code, Code(w.AddUser(t.Context(), client.UserAddInput{Name: name, Role: client.TokenRoleViewer})), "%+q", name)
		}
	}
	for _, name := range []string{"José O'Neil-Núñez", "李雷", "Иван", "प्रिया"} {
		require.Equal(t, name+" VIEWER [] []", who(t, w.Person(name, client.TokenRoleViewer).Client))
	}

	require.Equal(t, "ADA coe (token)", orderAs(t, earlier.Client).OrderedBy)
	for name, shown := range map[string]string{"Ada\u200b Coe": " (token)", "system": " (token)", "root (local)": " (token)", "ci": ""} {
		require.Equal(t, name+shown, Must(MakeToken(t, w.Client, name, client.TokenRoleOperator).Me(t.Context()))(t).Name)
	}
	require.Equal(t, "Ada Coe SERVICE [] []", who(t, MakeToken(t, w.Client, "Ada Coe", client.TokenRoleService).Client))
}

func TestOfRacingPeopleWithOneNameOneIsAdded(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		replicas := w.Replicas()
		require.Equal(t, map[string]int{"": 1, "CONFLICT": 7}, Race(8, func(i int) string {
			return Code(replicas[i%2].AddUser(t.Context(), client.UserAddInput{Name: []string{"ada", "Ada", "ADA"}[i%3], Role: client.TokenRoleViewer}))
		}))
	})
}

func TestATokenNeverReachesFurtherThanItsPersonDoesNow(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ada := t.Context(), w.Person("ada", client.TokenRoleOwner, "finance")
		script := MakeToken(t, ada.Client, "script", client.TokenRoleOperator, "shop", "depot")
		shopOnly, box := MakeToken(t, ada.Client, "shop", client.TokenRoleViewer, "shop"), MakeToken(t, ada.Client, "box", client.TokenRoleWorker)
		w.Place("a docs/write")
		lease := Must(box.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t)
		after := func(change client.UserChangeInput) []string {
			change.UserID = ada.UserID
			Must(w.ChangeUser(ctx, change))(t)
			return []string{who(t, ada.Client), who(t, script.Client), who(t, shopOnly.Client), who(t, box.Client)}
		}

		require.Equal(t, []string{"ada OWNER [finance] [depot]", "ada OPERATOR [finance] [depot]", "UNAUTHENTICATED", "box WORKER [] [depot]"},
			after(client.UserChangeInput{Factories: []string{"depot"}}))
		require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(lease.Credential).CompleteRun(ctx, client.RunCompleteInput{RunID: lease.Run.ID})))
		require.Equal(t, []string{"al VIEWER [] [depot]", "al VIEWER [] [depot]", "UNAUTHENTICATED", "UNAUTHENTICATED"},
			after(client.UserChangeInput{Name: "al", Role: client.TokenRoleViewer, Groups: []string{}}))
		require.Equal(t, []string{"al OWNER [a b] []", "al OPERATOR [a b] [shop depot]", "UNAUTHENTICATED", "UNAUTHENTICATED"},
			after(client.UserChangeInput{Role: client.TokenRoleOwner, AllFactories: true, Groups: []string{"b", "a", "b"}}))
		requireSound(t, w)
	})
}

func TestAPersonManagesTheirOwnTokensWithinTheirRole(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ada, bob := t.Context(), w.Person("ada", client.TokenRoleOperator), w.Person("bob", client.TokenRoleViewer)
		for _, role := range []client.TokenRole{client.TokenRoleOwner, client.TokenRoleWorker, client.TokenRoleService} {
			require.Equal(t, "FORBIDDEN", Code(ada.CreateToken(ctx, client.TokenCreateInput{Name: "more", Role: role})))
		}
		feed := MakeToken(t, ada.Client, "feed", client.TokenRoleViewer)
		require.Equal(t, "FORBIDDEN", Code(feed.CreateToken(ctx, client.TokenCreateInput{Name: "more", Role: client.TokenRoleOperator})))
		require.Equal(t, []string{"ada", "feed"}, unrevoked(t, ada.Client))
		require.Equal(t, []string{"feed"}, unrevoked(t, feed.Client))
		require.Equal(t, "NOT_FOUND", Code(feed.RevokeToken(ctx, ada.ID)), "a narrow token that leaks cannot lock its person out")
		require.Equal(t, "NOT_FOUND", Code(ada.RevokeToken(ctx, bob.ID)))
		require.False(t, sees(t, ada.Client, bob.ID))
		require.False(t, sees(t, ada.Client, bob.UserID))
		require.Equal(t, "ada", Must(ada.RevokeToken(ctx, feed.ID))(t).UserName)
	})
}

func TestALimitedOwnerReachesNobodyBeyondTheirFactories(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, limited, wide := t.Context(), MakeToken(t, w.Client, "deputy", client.TokenRoleOwner, "shop"), w.Person("wide", client.TokenRoleViewer)
		bob := client.UserAddInput{Name: "bob", Role: client.TokenRoleOwner}
		require.Equal(t, "FORBIDDEN", Code(limited.AddUser(ctx, bob)))
		bob.Factories, bob.Email = []string{"shop"}, "chief@example.com"
		require.Equal(t, "FORBIDDEN", Code(limited.AddUser(ctx, bob)))
		bob.Email = ""
		added := Must(limited.AddUser(ctx, bob))(t)
		widen := client.UserChangeInput{UserID: added.User.ID, AllFactories: true}
		require.Equal(t, "FORBIDDEN", Code(limited.ChangeUser(ctx, widen)))
		require.Equal(t, []client.User{added.User}, Must(client.Collect(limited.Users(ctx)))(t))
		require.False(t, sees(t, limited.Client, wide.UserID))

		Must(w.ChangeUser(ctx, widen))(t)
		require.Equal(t, "bob OWNER [] [shop]", who(t, w.WithToken(added.Secret)), "the limited owner has seen this secret")
	})
}

func TestNobodyRevokesADescendantThatIsNotTheirsToManage(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ada := t.Context(), w.Person("ada", client.TokenRoleOwner)
		bob := Must(ada.AddUser(ctx, client.UserAddInput{Name: "bob", Role: client.TokenRoleViewer}))(t)
		Must(w.ChangeUser(ctx, client.UserChangeInput{UserID: ada.UserID, Role: client.TokenRoleViewer}))(t)
		done := Must(ada.RevokeTokenWith(ctx, ada.ID, byDefault))(t)
		require.Empty(t, append(done.Revoked, done.Kept...))
		require.Equal(t, "bob VIEWER [] []", who(t, w.WithToken(bob.Secret)))
	})
}

func TestRemovingAPersonEndsAllThatTheyHoldOnEveryReplica(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, other, ada := t.Context(), w.Replicas()[1], w.Person("ada", client.TokenRoleOwner)
		box := MakeToken(t, ada.Client, "box", client.TokenRoleWorker)
		bob := Must(ada.AddUser(ctx, client.UserAddInput{Name: "bob", Role: client.TokenRoleViewer}))(t)
		after := Must(w.FeedCursor(ctx))(t)
		w.Place("a docs/write")
		lease := Must(box.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t)

		var ended error
		var removal client.Removal
		for _, ended = range other.WithToken(ada.Secret).Watch(ctx, client.WatchOptions{After: after}) {
			if ended == nil && removal.User.ID == "" {
				removal = Must(w.RemoveUser(ctx, ada.UserID))(t)
			}
		}
		require.Equal(t, client.CodeUnauthenticated, client.CodeOf(ended), ended)
		require.Equal(t, []string{"ada", "box"}, names(removal.Revoked))
		for _, secret := range []string{ada.Secret, box.Secret, lease.Credential} {
			require.Equal(t, "UNAUTHENTICATED", who(t, other.WithToken(secret)))
		}
		require.Equal(t, "bob VIEWER [] []", who(t, w.WithToken(bob.Secret)), "those whom she added stay")
		require.Equal(t, "CONFLICT", Code(w.RemoveUser(ctx, ada.UserID)))
		require.Equal(t, "CONFLICT", Code(w.CreateUserToken(ctx, ada.UserID)))
		require.Equal(t, "CONFLICT", Code(w.AddUser(ctx, client.UserAddInput{Name: "ada", Role: client.TokenRoleViewer})))
		requireSound(t, w)

		Must(w.RestoreUser(ctx, ada.UserID))(t)
		require.Equal(t, "UNAUTHENTICATED", who(t, ada.Client))
		require.Equal(t, "ada OWNER [] []", who(t, w.WithToken(Must(w.CreateUserToken(ctx, ada.UserID))(t).Secret)))
		requireSound(t, w)
	})
}

func TestARemovalAndWhatItEndsAreOneTransaction(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ada, tokens := w.Person("ada", client.TokenRoleViewer), w.Server.Engine().Tokens
		tokens.OnRevoke = func(context.Context, *store.Tx, []string) error { return errors.New("not now") }
		_, err := tokens.RemoveUser(access.AsSystem(t.Context()), ada.UserID)
		require.EqualError(t, err, "not now")
		require.Equal(t, "ada VIEWER [] []", who(t, ada.Client))
	})
}

func TestNoTokenThatIsMadeDuringItsPersonsRemovalSurvives(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ada, replicas := w.Person("ada", client.TokenRoleViewer), w.Replicas()
		Race(12, func(i int) string {
			if i == 6 {
				return Code(w.RemoveUser(t.Context(), ada.UserID))
			}
			return Code(replicas[i%2].WithToken(ada.Secret).CreateToken(t.Context(), viewerOf()))
		})
		require.Equal(t, []string{"owner"}, unrevoked(t, w.Client))
	})
}

func TestAChangeToAPersonEndsWhatWasOpenedBeforeIt(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ada, tokens := w.Person("ada", client.TokenRoleOperator, "finance"), w.Server.Engine().Tokens
		before := access.With(t.Context(), Must(tokens.Authenticate(t.Context(), ada.Secret))(t))
		watch, stop := tokens.Watch(before)
		defer stop()

		Must(w.ChangeUser(t.Context(), client.UserChangeInput{UserID: ada.UserID, Groups: []string{}}))(t)
		<-watch.Done()
		require.ErrorContains(t, context.Cause(watch), "your access has just been changed")
		w.Advance(time.Second)
		require.ErrorContains(t, tokens.Recheck(before), "your access has just been changed")
	})
}

func TestTheLastOwnerWhoCanGetInStays(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ada, bob := t.Context(), w.Person("ada", client.TokenRoleOwner), w.Person("bob", client.TokenRoleOwner)
		Must(ada.RevokeTokenWith(ctx, Must(client.Collect(w.Tokens(ctx)))(t)[0].ID, keeping))(t)
		both := []Person{ada, bob}
		require.Equal(t, map[string]int{"": 1, "CONFLICT": 1}, Race(2, func(i int) string { return Code(both[i].RemoveUser(ctx, both[i].UserID)) }))

		last := ada
		if who(t, ada.Client) == "UNAUTHENTICATED" {
			last = bob
		}
		for _, change := range []client.UserChangeInput{{Role: client.TokenRoleOperator}, {Factories: []string{"shop"}}} {
			change.UserID = last.UserID
			_, err := last.ChangeUser(ctx, change)
			require.ErrorContains(t, err, "is the last owner of all factories")
		}
		require.Contains(t, who(t, last.Client), "OWNER [] []")
	})
}
