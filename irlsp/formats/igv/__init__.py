"""The Ideal Graph Visualizer's XML, as a debug JDK writes it and as the visualizer saves it."""
