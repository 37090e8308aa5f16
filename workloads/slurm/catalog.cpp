// What Slurm's settings would change, of those that are not simulated.
#include <array>

#include "workloads/slurm/site.hpp"

namespace joulesim::slurm {
namespace {

using Entry = SettingCatalog::Entry;

constexpr auto setting_entries = std::to_array<Entry>({
    {"topologyplugin", "That keeps each job under few switches, which placement.policy = \"switches\" can simulate.",
     "topology/default topology/flat"},
    {"exclusiveuser exclusivetopo mcsplugin",
     "That keeps the jobs of different users or groups off each other's nodes."},
    {"maxcpuspernode maxcpuspersocket", "That leaves some CPUs of each node to other partitions."},
    {"defmempergpu defcpupergpu jobdefaults", "That gives resources to jobs that ask for none."},
    {"maxnodes minnodes maxmempercpu maxmempernode allowgroups rootonly reqresv", only_refuses_jobs, "all 1"},
    {"default", "Jobs without a queue would run only there, and here may use all."},
    {"tresbillingweights", "Fairshare would charge by it, and here charges CPUs."},
    {"fairsharedampeningfactor", "That weakens the classic fairshare factor.", "1"},
    {"priorityusageresetperiod", "That clears past usage at intervals."},
    {"prioritysitefactorplugin priorityparameters", "That adds to the priority of jobs."},
    {"overtimelimit", "That lets jobs run past their limits. They run as recorded, but backfill expects otherwise."},
    {"completewait", "That holds new jobs back while others are completing."},
    {"gracetime preemptexempttime preemptparameters", "That delays or restricts preemption."},
    {"cpufreqdef", "That sets the frequency of jobs, which [frequency] can simulate.", "performance"},
    {"suspendexcstates", "That keeps nodes in those states awake."},
    {"burstbuffertype", "That makes jobs wait for their data."},
    {"nodefeaturesplugins", "That reboots nodes to change their features."},
    {"downnodes", "That closes nodes, which [[events]] can simulate."},
    {"alternate", "That takes the jobs of a partition while it is drained."},
});

constexpr std::string_view harmless_settings =
    "accounting* acct* allocnodes allowspec* auth* backup* batchstart* bcast* boards cache* cert* checkpoint* "
    "clifilter* "
    "clustername comment communication* control* core* cpubind cpufreqgov* cred* crypto* data* debug* defaultstorage* "
    "dependency* "
    "disable* eio* enforce* *epilog* *prolog* ext* fastschedule federation* firstjobid getenv* gpufreq* grestypes "
    "group* hash* health* "
    "hidden inactive* interactive* job* keepalive* kill* launch* log* mail* max* mcsparameters memlimit* message* "
    "minjobage mpi* "
    "namespace* nodeaddr nodehostname plug* port power* prep* private* proctrack* propagate* reason reboot* reconfig* "
    "requeue* "
    "resume* suspend* resv* return* route* salloc* sbcast* scheduler* scron* slurm* srun* state statesave* switch* "
    "task* tcp* tls* tmp* "
    "topology* track* tree* unkillable* usepam vsize* waittime x11* restricted* metrics* http* url*";

constexpr auto parameter_entries = std::to_array<Entry>({
    {"bf_min_prio_reserve", "That keeps jobs of a low priority from getting a reservation."},
    {"bf_*", "That changes which nodes backfill reserves, or in what order."},
    {"sched_*", "That limits when the main scheduler runs, or how many jobs it starts."},
    {"assoc_limit_stop", "A job at a limit would block its partition."},
    {"cr_pack_nodes", "That sets how many tasks go on each of a job's nodes."},
    {"cr_socket*", "That gives each job whole sockets. Jobs hold the CPUs that accounting shows."},
    {"preempt_* requeue_* reduce_completing_frag", "That changes preemption, or when jobs start after others."},
    {"accrue_always depth_oblivious incr_only max_tres* no_normal_*", "That changes how priorities are computed."},
});

constexpr auto limit_entries = std::to_array<Entry>({
    {"grptresmins grptresrunmins grpcpumins grpcpurunmins grpwall maxtresrunmins*",
     "That holds jobs back by the time that they have used or may use."},
    {"maxtres maxtresperjob maxtrespernode maxtresmins* maxwall* maxcpus maxnodes maxcpumins mintres* *submit*",
     only_refuses_jobs},
    {"*accrue* minprio*", "That limits which jobs gain priority by age, or get a reservation."},
    {"usagefactor", "That scales what fairshare charges.", "1 1.0 1.00 1.000000"},
    {"usagethres* limitfactor", "That holds jobs back by their fairshare usage, or scales limits."},
    {"noreserve requiresreservation", "That changes which jobs get a reservation."},
    {"relative", "The limits of that QOS are percentages, and are left out."},
});

}  // namespace

SettingCatalog catalog_of_settings(bool is_listing) { return {setting_entries, is_listing ? "*" : harmless_settings}; }

const SettingCatalog catalog_of_parameters{parameter_entries,
                                           "kill_invalid_depend max_array_tasks max_script_size max_submit_line_size "
                                           "max_rpc_cnt nohold_on_prolog_fail no_env_cache "
                                           "enable_user_top disable_* ignore_* salloc_wait_nodes sbatch_wait_nodes "
                                           "step_retry_* build_queue_timeout max_depend_depth "
                                           "max_switch_wait extra_constraints allow_zero_lic calculate_running cr_* "
                                           "enforce_binding_gres one_task_per_sharing_gres max_sched_time"};

const SettingCatalog catalog_of_limits{limit_entries, "*"};

}  // namespace joulesim::slurm
