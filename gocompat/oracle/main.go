// Command oracle answers test cases with the real Go libraries.
//
// It reads one JSON object a line, each naming an operation in "op", and writes one line for
// each: {"output": ...} or {"error": "..."}.
package main

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"unicode/utf8"
)

// operations is filled by the other files, one per library.
var operations = map[string]func(request json.RawMessage) (any, error){}

func register[Request any](name string, run func(Request) (any, error)) {
	operations[name] = func(raw json.RawMessage) (any, error) {
		var request Request
		if err := json.Unmarshal(raw, &request); err != nil {
			log.Fatalf("bad %s request: %v", name, err)
		}
		return run(request)
	}
}

// text carries any Go string through JSON, which would replace invalid bytes.
func text(value string) any {
	if utf8.ValidString(value) {
		return value
	}
	return map[string]string{"hex": hex.EncodeToString([]byte(value))}
}

func answer(raw json.RawMessage) (reply map[string]any) {
	var header struct{ Op string }
	if err := json.Unmarshal(raw, &header); err != nil || operations[header.Op] == nil {
		log.Fatalf("no such operation: %s", raw)
	}
	defer func() {
		if cause := recover(); cause != nil {
			reply = map[string]any{"error": fmt.Sprint("panic: ", cause)}
		}
	}()
	output, err := operations[header.Op](raw)
	if err != nil {
		return map[string]any{"error": err.Error()}
	}
	return map[string]any{"output": output}
}

func main() {
	requests := json.NewDecoder(bufio.NewReader(os.Stdin))
	replies := json.NewEncoder(os.Stdout)
	replies.SetEscapeHTML(false)
	for {
		var raw json.RawMessage
		if err := requests.Decode(&raw); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := replies.Encode(answer(raw)); err != nil {
			log.Fatal(err)
		}
	}
}
