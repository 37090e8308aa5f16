// What LSF's settings would change, of those that are not simulated.
#include <array>

#include "workloads/lsf/sections.hpp"

namespace joulesim::lsf {
namespace {

constexpr auto catalog_entries = std::to_array<SettingCatalog::Entry>({
    {"allocation_planner plan interruptible_backfill",
     "That plans for the jobs that wait, or fills the slots that they hold."},
    {"resource_reserve_per_task resource_reserve_per_slot",
     "That makes memory requests count for each slot, which workload.memory_per can simulate."},
    {"res_req default_resreq_order resrsv_limit",
     "That sets which hosts jobs take, and what they reserve, where accounting does not show it."},
    {"r15s r1m r15m ut pg io ls it tmp swp mem stop_cond resume_cond",
     "That closes hosts or suspends jobs by load. A pool's load_sched can simulate some of it."},
    {"jl/p pjob_limit slots_per_processor ngpus_physical", "That limits the slots or GPUs in use."},
    {"slot_pool slot_share max_slots_in_pool use_priority_in_pool sla_guarantees_ignore",
     "That shares out or guarantees slots among queues."},
    {"fairshare_queues dispatch_order", "That applies one queue's fairshare to others. Here they go by submit time."},
    {"aps_priority job_priority_over_time", "That changes the order of waiting jobs."},
    {"fairshare_adjustment_factor fwd_job_factor", "That changes users' fairshare priority."},
    {"chunk_job_size chunk_job_duration relax_job_dispatch_order",
     "That lets jobs follow each other on a host without being scheduled."},
    {"preempt_* preemption_* preemptable_* no_preempt_* max_job_preempt max_total_time_preempt",
     "That restricts preemption."},
    {"sndjobs_to rcvjobs_from", "That moves jobs to or from other clusters."},
    {"exit_rate global_exit_rate", "That closes hosts on which jobs fail, which a pool's exit_rate can simulate."},
    {"hostlimit_per_job job_size_list max_pend_*", only_refuses_jobs, "2147483647"},
    {"parallel_sched_by_slot", "That lets parallel jobs use more slots than a host has processors.", "y yes"},
});

}  // namespace

const SettingCatalog catalog{catalog_entries,
                             "description nice exclusive interactive administrators admin* group_admin condense *_exec "
                             "*exec_* job_starter job_controls terminate_when "
                             "rerunnable requeue_* success_exit_values chkpnt* mig cpulimit filelimit datalimit "
                             "stacklimit corelimit memlimit swaplimit "
                             "processlimit threadlimit default_* job_overrun job_underrun job_idle job_warning* "
                             "job_action* ignore_deadline affinity "
                             "abs_runlimit sbd_* clean_period* max_* min_* acct_* *_dir *_period *stream* *event* "
                             "enable_* job_terminate_interval job_spool* "
                             "job_attach* job_dep_* job_include* job_postproc* job_preproc* pg_susp_it "
                             "shared_resource* sub_try_interval mbd_* newjob_refresh "
                             "lsb_* condense_* sched_metric* schedule_metric* pend_reason* eadmin* bjobs* track_* "
                             "use_susp* cpu_time* run_time* gpu_run* mc_* "
                             "ego_* sync_* jobid* hpart_name"};

}  // namespace joulesim::lsf
