"""What Graal's and Truffle's nodes mean."""
