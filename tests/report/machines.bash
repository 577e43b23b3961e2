# Machines for the tests of metrics. Load it after ../report/tree.

# gpu_node DIR: an idle function, one under a job, and one on which a job left 9 GiB.
gpu_node() {
	machine "$1"
	mlx5 0000:01:00.0 0 no-carrier
	mlx5 0000:02:00.0 1 carrier 'qp 2 pid=41 type=RC' 'mr 5 pid=41' 'qp 1 pid=42 type=RC'
	process 41 trainer
	process 42 loader
	pages 0000:02:00.0 25600 vfs=5120
	mlx5 0000:03:00.0 2 carrier
	pages 0000:03:00.0 $((9 << 18))
}
