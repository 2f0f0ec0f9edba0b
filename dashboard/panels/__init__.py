"""The tabs under the replay."""
