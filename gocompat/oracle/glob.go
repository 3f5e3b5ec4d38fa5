package main

import (
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

func init() {
	registerGlob("glob.path", func(_ string, files []string) (lister, error) {
		return func(pattern string) (selected []string, err error) {
			for _, file := range files {
				if matched, err := path.Match(pattern, file); err != nil {
					return nil, err
				} else if matched {
					selected = append(selected, file)
				}
			}
			return selected, nil
		}, nil
	})
	registerGlob("glob.doublestar", func(root string, files []string) (lister, error) {
		return func(pattern string) ([]string, error) {
			if !filepath.IsLocal(filepath.Join(".", pattern)) {
				return nil, nil // Argo CD drops whatever lies outside the repository.
			}
			found, err := doublestar.FilepathGlob(filepath.Join(root, pattern))
			for index, file := range found {
				found[index] = strings.TrimPrefix(file, root+"/")
			}
			return found, err
		}, createFiles(root, files)
	})
	registerGlob("glob.pathspec", func(root string, files []string) (lister, error) {
		created := createFiles(root, files)
		_, initialized := runGit(root, "init")
		_, added := runGit(root, "add", ".")
		return func(pattern string) ([]string, error) {
			listing, err := runGit(root, "ls-files", "--full-name", "-z", "--", pattern)
			return strings.Split(listing, "\x00"), err
		}, errors.Join(created, initialized, added)
	})
}

// A lister gives the paths that a pattern selects.
type lister func(pattern string) ([]string, error)

// registerGlob answers each pattern with the files that it selects, or with its error's text. One
// request holds many patterns because preparing a directory is slow.
func registerGlob(name string, prepare func(root string, files []string) (lister, error)) {
	register(name, func(request struct{ Patterns, Files []string }) (any, error) {
		root, err := os.MkdirTemp("", "oracle")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(root)
		list, err := prepare(root, request.Files)
		if err != nil {
			return nil, err
		}
		answers := map[string]any{}
		for _, pattern := range request.Patterns {
			found, err := list(pattern)
			answers[pattern] = slices.DeleteFunc(slices.Clone(request.Files), func(file string) bool {
				return !slices.Contains(found, file)
			})
			if err != nil {
				answers[pattern] = err.Error()
			}
		}
		return answers, nil
	})
}

func createFiles(root string, files []string) (err error) {
	for _, file := range files {
		file = filepath.Join(root, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600))
	}
	return err
}

// runGit fails with git's message, less what it says about the temporary directory.
func runGit(root string, arguments ...string) (string, error) {
	command := exec.Command("git", arguments...)
	command.Dir = root
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	output, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		message := strings.TrimSuffix(strings.TrimPrefix(string(failure.Stderr), "fatal: "), "\n")
		if before, _, outside := strings.Cut(message, " is outside repository"); outside {
			_, culprit, _ := strings.Cut(before, ": '")
			message = "'" + culprit + " is outside repository"
		}
		return "", errors.New(message)
	}
	return string(output), err
}
