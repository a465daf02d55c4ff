// Command broadcast is the least that a WebSocket server can do. It encodes the body of
// each POST /publish once, and writes it to every socket, on all cores. It stores nothing,
// checks no token, and lets a slow reader hold up the others.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"runtime"
	"slices"
	"sync"

	"github.com/gorilla/websocket"
)

type server struct {
	upgrader websocket.Upgrader

	mu      sync.Mutex
	sockets []*websocket.Conn
}

func main() {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	s := &server{upgrader: websocket.Upgrader{WriteBufferPool: &sync.Pool{}}}
	http.HandleFunc("GET /graphql", s.subscribe)
	http.HandleFunc("POST /publish", s.publish)
	fmt.Println("listening on", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}

// subscribe answers the subscribers' handshake without reading it.
func (s *server) subscribe(w http.ResponseWriter, r *http.Request) {
	socket, err := s.upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	s.mu.Lock()
	s.sockets = append(s.sockets, socket)
	err = socket.WriteMessage(websocket.TextMessage, []byte(`{"type":"connection_ack"}`))
	if err == nil {
		err = socket.WriteMessage(websocket.TextMessage, []byte(`{"type":"pong"}`))
	}
	s.mu.Unlock()
	for err == nil {
		_, _, err = socket.NextReader()
	}
}

func (s *server) publish(_ http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		log.Fatal(err)
	}
	frame, err := websocket.NewPreparedMessage(websocket.TextMessage, body)
	if err != nil {
		log.Fatal(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var writers sync.WaitGroup
	for share := range slices.Chunk(s.sockets, len(s.sockets)/runtime.GOMAXPROCS(0)+1) {
		writers.Go(func() {
			for _, socket := range share {
				if err := socket.WritePreparedMessage(frame); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	writers.Wait()
}
