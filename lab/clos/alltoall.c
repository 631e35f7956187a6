/* Repeats an all-to-all of BYTES for each peer. As in training, the next one begins before the last has ended.
   Rank 0 adds the time of each step's end to FILE.
   Usage: alltoall BYTES FILE CONNECTIONS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* MPI_Wait would spin, and take the CPU from the routers. */
static void await(MPI_Request *request) {
    int done;
    for (MPI_Test(request, &done, MPI_STATUS_IGNORE); !done; MPI_Test(request, &done, MPI_STATUS_IGNORE))
        usleep(2000);
}

/* Open MPI 4.1 loses connections if both ends open them at once. So the lower rank opens each, with one small message. */
static void connect_all(int rank, int ranks, int connections) {
    for (int peer = 0; peer < ranks; peer++)
        for (int number = 0; peer != rank && number < connections; number++) {
            MPI_Request request;
            if (peer < rank)
                MPI_Irecv(NULL, 0, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
            else
                MPI_Isend(NULL, 0, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
            await(&request);
        }
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int bytes = atoi(argv[1]);
    char *sent = calloc(ranks, bytes), *received[] = {calloc(ranks, bytes), calloc(ranks, bytes)};
    FILE *steps = fopen(argv[2], "a");
    if (!sent || !received[0] || !received[1] || !steps)
        MPI_Abort(MPI_COMM_WORLD, 1);
    connect_all(rank, ranks, atoi(argv[3]));
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (int turn = 0;; turn = !turn) {
        struct timespec now;
        MPI_Ialltoall(sent, bytes, MPI_BYTE, received[turn], bytes, MPI_BYTE, MPI_COMM_WORLD, &requests[turn]);
        await(&requests[!turn]);
        clock_gettime(CLOCK_MONOTONIC, &now);
        if (rank == 0) {
            fprintf(steps, "%f\n", now.tv_sec + now.tv_nsec / 1e9);
            fflush(steps);
        }
    }
}
