package archive

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestStreamPastTheLimit(t *testing.T) {
	stream := &limiter{ctx: context.Background(), in: strings.NewReader("3f2a9c1 a"), read: maxBytes - 1}
	err := readPlain(stream, func(file io.Reader) error {
		_, err := io.ReadAll(file)
		return err
	})
	if !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}
