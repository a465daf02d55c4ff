// Command onerequest makes one request, and prints the reply: onerequest METHOD URL.
// A POST sends standard input, with $TOKEN.
package main

import (
	"context"
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	request, err := http.NewRequestWithContext(context.Background(), os.Args[1], os.Args[2], nil)
	if err != nil {
		log.Fatal(err)
	}
	if request.Method == http.MethodPost {
		request.Body = os.Stdin
		request.Header.Set("Authorization", "Bearer "+os.Getenv("TOKEN"))
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.Copy(os.Stdout, response.Body); err != nil {
		log.Fatal(err)
	}
	_ = response.Body.Close()
}
