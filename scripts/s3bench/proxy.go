package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A proxy relays TCP connections. It parses only the requests, so that Linux can splice the replies without a copy.
type proxy struct {
	server string
	delay  time.Duration

	open       sync.RWMutex // Each connection holds a read lock until its bytes are counted.
	requests   atomic.Int64
	replyBytes atomic.Int64
}

// runProxy prints the proxy's URL, and serves until stdin ends. At each line of stdin it waits for the open connections to close,
// and prints the number of requests and of bytes in replies since the line before.
func runProxy(server string, delay time.Duration) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	p := &proxy{server: server, delay: delay}
	go p.serve(listener)
	fmt.Printf("http://%s\n", listener.Addr())

	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		p.open.Lock()
		fmt.Println(p.requests.Swap(0), p.replyBytes.Swap(0))
		p.open.Unlock()
	}
}

func (p *proxy) serve(listener net.Listener) {
	for {
		client, err := listener.Accept()
		check(err)
		go p.relay(client)
	}
}

// relay ends when either side hangs up. That is the peers' business, so its errors are dropped.
func (p *proxy) relay(client net.Conn) {
	p.open.RLock()
	defer p.open.RUnlock()
	server, err := net.Dial("tcp", p.server)
	check(err)
	go func() {
		p.forwardRequests(server, client)
		_ = server.Close()
	}()
	copied, _ := io.Copy(client, server)
	p.replyBytes.Add(copied)
	_ = client.Close()
}

// forwardRequests passes the bytes on unchanged, since they are signed, and parses them only to see where a request ends.
// It relies on the client not to send a request before the reply to the last.
func (p *proxy) forwardRequests(server io.Writer, client io.Reader) {
	delayed := &delayedWriter{to: server}
	reader := bufio.NewReader(io.TeeReader(client, delayed))
	for {
		delayed.delay = p.delay
		request, err := http.ReadRequest(reader)
		if err != nil {
			return
		}
		p.requests.Add(1)
		if _, err := io.Copy(io.Discard, request.Body); err != nil {
			return
		}
	}
}

// A delayedWriter holds back only the next write.
type delayedWriter struct {
	to    io.Writer
	delay time.Duration
}

func (w *delayedWriter) Write(data []byte) (int, error) {
	time.Sleep(w.delay)
	w.delay = 0
	return w.to.Write(data)
}
