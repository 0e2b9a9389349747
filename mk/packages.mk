# Set-up: installs what packages.txt lists and this machine lacks. The CUDA toolkit is the user's to install.

TOOLS := $(abspath $(BUILD))/tools
INSTALL_PACKAGES = TOOLS='$(TOOLS)' scripts/install-packages

.PHONY: packages
packages:
	@test -f '$(CUDA_HOME)/include/cuda.h' -a -f '$(CUDA_HOME)/include/nvrtc.h' || { \
		echo "No CUDA toolkit in $(CUDA_HOME). Install CUDA 12.4 or later, or name its folder: make CUDA_HOME=..." >&2; \
		exit 1; }
	@$(INSTALL_PACKAGES) build $(if $(filter-out run,$(MAKECMDGOALS)),test)
