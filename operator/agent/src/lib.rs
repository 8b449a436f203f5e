//! The turn loop: tools, artifacts, labels and routing.
