package client_test

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/andon/andon/client"
	"github.com/andon/andon/server"
)

// exampleServer starts a server with the factory "shop", and returns its owner's client.
// A program of yours would call [client.New] with your server's address.
func exampleServer(ctx context.Context) (andon *client.Client, stop func()) {
	dir := must(os.MkdirTemp("", "andon-example"))
	replica := must(server.Open(ctx, server.Config{DataDir: dir}))
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	serving, cancel := context.WithCancel(ctx)
	served := make(chan error)
	go func() { served <- replica.Serve(serving, listener) }()

	andon = must(client.New("http://"+listener.Addr().String(), replica.FirstOwnerToken()))
	must(andon.ApplyFactory(ctx, client.FactoryApplyInput{Definition: bank}))
	return andon, func() {
		cancel()
		check(errors.Join(<-served, replica.Close(), os.RemoveAll(dir)))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
