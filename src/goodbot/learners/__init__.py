"""The learning methods, over shared features, traces and credit assignment."""
