package analysis

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"viewport/models"
)

const (
	// Command is the hidden command of this program that calls Child.
	Command = "analysis-query"
	// TimeLimit is how long a query may run.
	TimeLimit = 5 * time.Second

	copyDescriptor = 3
)

// reply is what a child writes to its standard output.
type reply struct {
	Result  models.QueryResult
	Refusal *models.Error
}

// askChild keeps the child's standard input open for as long as it wants the answer.
func askChild(ctx context.Context, executable string, frozen *os.File, query string) (*models.QueryResult, error) {
	limited, cancel := context.WithTimeout(ctx, TimeLimit)
	defer cancel()
	var output, complaint bytes.Buffer
	child := exec.CommandContext(limited, executable, Command)
	child.Env, child.Dir, child.ExtraFiles, child.Stdout, child.Stderr = []string{}, "/", []*os.File{frozen}, &output, &complaint
	input, err := child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the query's process: %w", err)
	}
	if err := errors.Join(gob.NewEncoder(input).Encode(query), child.Wait()); err != nil {
		if ctx.Err() == nil && limited.Err() != nil {
			return nil, models.Invalid.Errorf("time_limit",
				"The query was stopped at the time limit of %v. Give a recursion an end, or join fewer rows.", TimeLimit)
		}
		return nil, fmt.Errorf("run the query's process: %w: %.1000s", err, &complaint)
	}
	answer := reply{Result: models.QueryResult{Rows: [][]models.Value{}}}
	if err := gob.NewDecoder(&output).Decode(&answer); err != nil {
		return nil, fmt.Errorf("read the query's result: %w", err)
	}
	if answer.Refusal != nil {
		return nil, answer.Refusal
	}
	return &answer.Result, nil
}

// Child answers one query from standard input, on the copy that it inherits. It is the whole of its process.
func Child() error {
	// This is for a server that is alive but stopped. A timer also makes the runtime open its poller while it still may.
	time.AfterFunc(2*TimeLimit, func() { os.Exit(1) })
	var query string
	if err := gob.NewDecoder(os.Stdin).Decode(&query); err != nil {
		return fmt.Errorf("read the query: %w", err)
	}
	go func() {
		// The pipe closes when the server ends, however it ends.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	image, err := mapCopy()
	if err != nil {
		return fmt.Errorf("map the copy: %w", err)
	}
	// From here the OS lets the process open nothing, and leave no core file.
	if err := errors.Join(unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{}), unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})); err != nil {
		return fmt.Errorf("give up files: %w", err)
	}
	var answer reply
	if result, err := models.QueryCopy(image, query); err == nil {
		answer.Result = *result
	} else if !errors.As(err, &answer.Refusal) {
		return err
	}
	return gob.NewEncoder(os.Stdout).Encode(answer)
}

func mapCopy() ([]byte, error) {
	var file unix.Stat_t
	if err := unix.Fstat(copyDescriptor, &file); err != nil {
		return nil, err
	}
	defer unix.Close(copyDescriptor)
	return unix.Mmap(copyDescriptor, 0, int(file.Size), unix.PROT_READ, unix.MAP_PRIVATE)
}
