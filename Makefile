PYTHON ?= python3
BIN := .venv/bin

# A sourced ROS 2 is used where there is one. The rclpy wheels exist for Linux on x86-64 alone.
ifdef ROS_DISTRO
  EXTRAS := dev
  VENV_OPTIONS := --system-site-packages
else ifeq ($(shell uname -sm),Linux x86_64)
  EXTRAS := dev,ros
else
  EXTRAS := dev
endif
ifeq ($(shell uname -s),Linux)
  EXTRAS := $(EXTRAS),trossen
endif

.PHONY: demo test setup setup-all system-packages

demo: setup
	$(BIN)/latent-wm demo

test: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

setup: .venv/.installed

# Adds LIBERO, stable-worldmodel and Gazebo, which take 6 GB. Without them, their tests are skipped.
setup-all: setup
	$(BIN)/pip install -e '.[libero,libero-tests,swm]'
	tools/install-gazebo "$${LATENT_WM_GAZEBO:-$(CURDIR)/.venv/gazebo}"

.venv/.installed: pyproject.toml | system-packages
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(BIN)/pip install -e '.[$(EXTRAS)]'
	touch $@

system-packages:
	@tools/install-system-packages $(PYTHON)
