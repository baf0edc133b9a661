package main

import (
	"context"
	"fmt"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/bench/load"
)

// subscribe returns once the subscription is live, which the reply to a ping shows.
func subscribe(ctx context.Context, api load.Endpoint, query string) (*websocket.Conn, error) {
	socket, err := openSubscription(ctx, api, query)
	if err != nil {
		return nil, err
	}
	return socket, exchange(ctx, socket, object{"type": "ping"}, "pong")
}

// openSubscription asks for a subscription on a WebSocket of its own, which ends with ctx.
func openSubscription(ctx context.Context, api load.Endpoint, query string) (*websocket.Conn, error) {
	//nolint:bodyclose // The library closes it.
	socket, _, err := websocket.Dial(ctx, "ws://"+api.Address+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = socket.CloseNow() })
	if err := exchange(ctx, socket, object{"type": "connection_init", "payload": object{"authorization": "Bearer " + api.Token}}, "connection_ack"); err != nil {
		return nil, err
	}
	return socket, wsjson.Write(ctx, socket, object{"type": "subscribe", "id": "1", "payload": object{"query": query}})
}

func exchange(ctx context.Context, socket *websocket.Conn, message object, expect string) error {
	if err := wsjson.Write(ctx, socket, message); err != nil {
		return err
	}
	_, reply, err := socket.Read(ctx)
	if err == nil && gjson.GetBytes(reply, "type").Str != expect {
		return fmt.Errorf("expected %s, and got %s", expect, reply)
	}
	return err
}
