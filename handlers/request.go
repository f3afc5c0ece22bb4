package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
)

const (
	maxBody = 8 << 20
	// A refused body is read this far, so that its sender sees the refusal instead of a broken pipe.
	maxDrain = 128 << 20

	defaultPageSize, maxPageSize = 100, 1000
)

// drainBody reads what a handler left of the body, which would otherwise be taken for the next request.
func drainBody(c *fiber.Ctx) error {
	defer func() {
		if body := c.Context().RequestBodyStream(); body != nil {
			if _, err := io.CopyN(io.Discard, body, maxDrain); !errors.Is(err, io.EOF) {
				c.Context().SetConnectionClose()
			}
		}
	}()
	return c.Next()
}

func readBody(c *fiber.Ctx) ([]byte, error) {
	stream := c.Context().RequestBodyStream()
	if stream == nil {
		return nil, nil
	}
	body, err := io.ReadAll(io.LimitReader(stream, maxBody+1))
	if err != nil {
		return nil, models.Invalid.Errorf("bad_body", "The request's body could not be read: %v.", err)
	}
	if len(body) > maxBody {
		return nil, models.TooLarge.Errorf("too_large", "A request's body may hold at most %d MB.", maxBody>>20)
	}
	return body, nil
}

// fieldChecker is a body in which it would do harm to pass over a field that is not known.
type fieldChecker interface{ CheckFields(names []string) error }

// bind reads a body: a form from a page, and otherwise JSON, whatever its content type. No body is the zero value.
func bind[T any](c *fiber.Ctx) (value T, err error) {
	body, err := readBody(c)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return value, err
	}
	if fromPage(c) {
		c.Request().SetBodyRaw(body)
		err = c.BodyParser(&value)
	} else {
		err = json.Unmarshal(body, &value)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return value, models.Invalid.Errorf("bad_body", "The body must be a JSON object, not a JSON %s.", wrong.Value)
		}
		return value, models.Invalid.Errorf("bad_body", "The field %q cannot be a JSON %s.", wrong.Field, wrong.Value)
	}
	if err != nil {
		return value, models.Invalid.Errorf("bad_body", "The body is not valid JSON: %v.", err)
	}
	var fields map[string]json.RawMessage
	if strict, ok := any(value).(fieldChecker); ok && json.Unmarshal(body, &fields) == nil {
		return value, strict.CheckFields(slices.Sorted(maps.Keys(fields)))
	}
	return value, nil
}

// number reads a whole number that is not negative. Empty text gives the fallback.
func number(name, text string, fallback int64) (int64, error) {
	if text == "" {
		return fallback, nil
	}
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil || value < 0 {
		return 0, models.Invalid.Errorf("bad_number", "The %s must be a whole number from 0 up, not %q.", name, text)
	}
	return value, nil
}

// paging is the part of a list that a request asks for.
type paging struct {
	cursor int64
	limit  int
}

func pagingOf(c *fiber.Ctx) (paging, error) {
	limit, err := number("limit", c.Query("limit"), defaultPageSize)
	if err == nil && (limit < 1 || limit > maxPageSize) {
		err = models.Invalid.Errorf("bad_number", "The limit must be from 1 to %d, not %d.", maxPageSize, limit)
	}
	if err != nil {
		return paging{}, err
	}
	cursor, err := number("cursor", c.Query("cursor"), 0)
	return paging{cursor: cursor, limit: int(limit)}, err
}

// runPaging gives the run that the path names, and the part of one of its lists that the request asks for.
func (s *Server) runPaging(c *fiber.Ctx) (*models.Run, paging, error) {
	page, err := pagingOf(c)
	if err != nil {
		return nil, page, err
	}
	run, err := s.Runner.DB.Run(c.Params("run"))
	return run, page, err
}

// cutPage takes rows that were loaded with one to spare, and gives the page and the cursor of the next, if there is one.
func cutPage[T any](rows []T, limit int, cursor func(T) int64) ([]T, models.Optional) {
	if len(rows) <= limit {
		return rows, ""
	}
	return rows[:limit], models.Optional(strconv.FormatInt(cursor(rows[limit-1]), 10))
}
