// Package client is the typed Go client of an Andon server.
//
// [New] takes the server's address and a token, whose role decides what the client may do.
//
// # Reading and deciding
//
// Lists, such as [Client.Inbox], are iterators that fetch a page at a time; [Collect] reads
// one to its end. [Client.Do] runs any other GraphQL operation. In results, a null text or
// enum is the empty string and any other null is nil. In inputs, an optional field at its
// zero value is not sent.
//
// # Names
//
// A result has the name of its type in the GraphQL schema, and a link to another object is
// that object's Ref, with a few of its fields. What is sent is an Input, a Filter or Options.
// An operation that does no more than name its objects takes their IDs.
//
// Structs gain fields and enums gain values, so name the fields in a literal, and give a
// switch over an enum a default.
//
// # Acting through the gate
//
// An [Executor] wraps a function in a proposal, a claim and a receipt, and waits when a
// person is asked. Get one from [Client.Executor] with a worker's token, or from
// [WorkerExecutor] in a program that `andon worker` started.
//
// # Following the feeds
//
// [Client.WatchInbox] and its kin follow one feed each, and [Client.Watch] merges several.
// They reconnect by themselves, and each event has a cursor from which another process can go on.
//
// # Errors
//
// A refusal is an [*Error], whose [Code] is stable. A request that got no answer is an
// [*UnreachableError], and may have been carried out. [Temporary] tells what is worth another try.
package client
