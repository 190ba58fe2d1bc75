package target

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const clockTick = 10 * time.Millisecond // the unit of /proc's times

// Process is a running process, seen through Linux's /proc.
type Process int

// Memory is in bytes. Resident memory includes mapped files, which the kernel can take back.
type Memory struct{ Anonymous, Resident int64 }

// Memory returns what the process holds now.
func (p Process) Memory() (Memory, error) {
	sizes, err := p.sizes("status", "RssAnon:", "VmRSS:")
	if err != nil {
		return Memory{}, err
	}
	return Memory{Anonymous: sizes[0], Resident: sizes[1]}, nil
}

// Share returns the process's PSS: its own pages, and its part of those that it shares.
func (p Process) Share() (int64, error) {
	sizes, err := p.sizes("smaps_rollup", "Pss:")
	if err != nil {
		return 0, err
	}
	return sizes[0], nil
}

// CPU returns the processor time that the process has used.
func (p Process) CPU() (time.Duration, error) {
	const user, system = 11, 12
	fields, err := p.stat()
	if err != nil {
		return 0, err
	}
	var inUser, inSystem int64
	_, err = fmt.Sscan(fields[user]+" "+fields[system], &inUser, &inSystem)
	return time.Duration(inUser+inSystem) * clockTick, err
}

// FamilyCPU is CPU, with that of the children that it has now.
func (p Process) FamilyCPU() (time.Duration, error) { return sumOverFamily(p, Process.CPU) }

// FamilyShare is Share, with that of its children.
func (p Process) FamilyShare() (int64, error) { return sumOverFamily(p, Process.Share) }

// FamilyAnonymous is its anonymous memory, with that of its children.
func (p Process) FamilyAnonymous() (int64, error) {
	return sumOverFamily(p, func(p Process) (int64, error) {
		memory, err := p.Memory()
		return memory.Anonymous, err
	})
}

func sumOverFamily[N ~int64](p Process, figure func(Process) (N, error)) (N, error) {
	sum, err := figure(p)
	for _, child := range p.Children() {
		more, _ := figure(child) // it may have just ended
		sum += more
	}
	return sum, err
}

// Children returns the processes that this one started.
func (p Process) Children() (children []Process) {
	const parent = 1
	folders, _ := filepath.Glob("/proc/[0-9]*") // fails only for a bad pattern
	for _, folder := range folders {
		id, _ := strconv.Atoi(filepath.Base(folder))
		if fields, err := Process(id).stat(); err == nil && fields[parent] == strconv.Itoa(int(p)) {
			children = append(children, Process(id))
		}
	}
	return children
}

// stat returns the fields that follow the name, which may itself hold spaces.
func (p Process) stat() ([]string, error) {
	text, err := p.read("stat")
	return strings.Fields(text[strings.LastIndexByte(text, ')')+1:]), err
}

func (p Process) sizes(file string, labels ...string) ([]int64, error) {
	text, err := p.read(file)
	if err != nil {
		return nil, err
	}
	sizes := make([]int64, len(labels))
	for i, label := range labels {
		_, rest, _ := strings.Cut(text, label)
		if _, err := fmt.Sscan(rest, &sizes[i]); err != nil {
			return nil, fmt.Errorf("read %s of process %d: %w", label, p, err)
		}
		sizes[i] <<= 10
	}
	return sizes, nil
}

func (p Process) read(file string) (string, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
	if err != nil {
		return "", fmt.Errorf("look at a process, which needs Linux: %w", err)
	}
	return string(text), nil
}
