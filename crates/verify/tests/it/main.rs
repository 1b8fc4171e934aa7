mod providers;
mod tree;
