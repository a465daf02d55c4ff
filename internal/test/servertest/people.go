package servertest

import "github.com/andon/andon/client"

// Person is a user, and their first token.
type Person struct {
	Holder
	UserID string
}

// Person adds a user who reaches every factory.
func (w *World) Person(name string, role client.TokenRole, groups ...string) Person {
	w.t.Helper()
	added := Must(w.AddUser(w.t.Context(), client.UserAddInput{Name: name, Role: role, Groups: groups}))(w.t)
	return Person{Holder: Holder{Client: w.WithToken(added.Secret), ID: added.Token.ID, Secret: added.Secret}, UserID: added.User.ID}
}
