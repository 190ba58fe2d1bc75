package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// open opens a file, or standard input for "-".
func (a *app) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.Stdin), nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", path)
	}
	return os.Open(path)
}

// rereadable opens a file, or if it is a pipe, a nameless copy of it.
func (a *app) rereadable(path string) (*os.File, error) {
	if info, err := os.Stat(path); path != "-" && err == nil && info.Mode().IsRegular() {
		return os.Open(path)
	}
	pipe, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	file, err := os.CreateTemp("", "ledge-import")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(file.Name()); err == nil {
		_, err = io.Copy(file, pipe)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// export writes content to the file that the optional argument names, or to standard output.
func (a *app) export(args []string, content io.Reader) error {
	if len(args) > 0 && args[0] != "-" {
		return replaceFile(args[0], content)
	}
	_, err := io.Copy(a.Stdout, content)
	return err
}

// replaceFile leaves what was at path until all of content is durable.
func replaceFile(path string, content io.Reader) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: redirect standard output to it instead", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".ledge-export")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
