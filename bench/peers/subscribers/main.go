// Command subscribers holds many subscriptions, each on a socket of its own:
//
//	subscribers COUNT ADDRESS,... TOKEN,... DIFFER
//
// If DIFFER is true, each of the first 1,024 selects another set of fields.
// Each GET /await returns once all of them have read one more event. It fails if any of
// them missed an event or a field, got an event twice, or lost its connection.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
)

const subscription = `{"type":"subscribe","id":"1","payload":{"query":` +
	`"subscription { cardFeed(factory: \"bench\") { cursor change card { id title status input %s} } }"}}`

// extraFields returns a selection for each bit that is set. Three of the ten follow a link to another object.
func extraFields(bits int) (fields []string) {
	for i, field := range []string{
		"station", "workflow", "version", "createdAt", "updatedAt", "dueAt", "artifacts",
		"workOrder { id goal }", "factory { name }", "rootCard { id }",
	} {
		if bits&(1<<i) != 0 {
			fields = append(fields, field)
		}
	}
	return fields
}

type crowd struct {
	size   int64
	dialer websocket.Dialer
	read   atomic.Int64
	// outcomes has nil for each event that all have read, or a failure.
	outcomes chan error
}

func main() {
	size, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	addresses, tokens := strings.Split(os.Args[2], ","), strings.Split(os.Args[3], ",")
	c := &crowd{size: int64(size), outcomes: make(chan error), dialer: websocket.Dialer{
		Subprotocols: []string{"graphql-transport-ws"}, ReadBufferSize: 2048, WriteBufferPool: &sync.Pool{},
	}}
	var joining errgroup.Group
	joining.SetLimit(16)
	for i := range size {
		var fields []string
		if os.Args[4] == "true" {
			fields = extraFields(i)
		}
		joining.Go(func() error { return c.join(addresses[i%len(addresses)], tokens[i/len(addresses)%len(tokens)], fields) })
	}
	if err := joining.Wait(); err != nil {
		log.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	http.HandleFunc("GET /await", func(w http.ResponseWriter, _ *http.Request) {
		if err := <-c.outcomes; err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	fmt.Println("listening on", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}

// join returns once the subscription is in place, which the answer to a later ping shows.
func (c *crowd) join(address, token string, fields []string) error {
	socket, response, err := c.dialer.Dial("ws://"+address+"/graphql", nil)
	if err != nil {
		return err
	}
	say := func(text string) error { return socket.WriteMessage(websocket.TextMessage, []byte(text)) }
	expect := func(want string) error {
		_, got, err := socket.ReadMessage()
		if err == nil && !bytes.Contains(got, []byte(want)) {
			return fmt.Errorf("expected %s, and got %s", want, got)
		}
		return err
	}
	err = errors.Join(
		response.Body.Close(),
		say(`{"type":"connection_init","payload":{"authorization":"Bearer `+token+`"}}`), expect("connection_ack"),
		say(fmt.Sprintf(subscription, strings.Join(fields, " "))), say(`{"type":"ping"}`), expect("pong"),
	)
	if err == nil {
		go func() { c.outcomes <- c.follow(socket, fields) }()
	}
	return err
}

func (c *crowd) follow(socket *websocket.Conn, fields []string) error {
	var keys [][]byte
	for _, field := range fields {
		keys = append(keys, fmt.Appendf(nil, "%q:", strings.Fields(field)[0]))
	}
	var (
		message = bytes.NewBuffer(make([]byte, 0, 2048))
		want    []byte
	)
	for number := int64(1); ; number++ {
		_, reader, err := socket.NextReader()
		if err != nil {
			return err
		}
		message.Reset()
		if _, err := message.ReadFrom(reader); err != nil {
			return err
		}
		want = append(strconv.AppendInt(append(want[:0], `"number":`...), number, 10), ',')
		lacks := func(part []byte) bool { return !bytes.Contains(message.Bytes(), part) }
		if message.Len() < 1024 || lacks(want) || slices.ContainsFunc(keys, lacks) {
			return fmt.Errorf("expected event %d, and got %.300s", number, message)
		}
		if c.read.Add(1)%c.size == 0 {
			c.outcomes <- nil
		}
	}
}
