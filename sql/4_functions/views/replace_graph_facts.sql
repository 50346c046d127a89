-- Replaces an audience's graph_facts for these claims, from what `audience_rows` gave.
-- Returns the facts that were there before, and the versions of the new ones.
create or replace function ledger_data.replace_graph_facts(
    r ledger_data.reading, p_audience_no bigint, p_claim_nos bigint[],
    p_facts ledger_data.fact_row[], p_versions ledger_data.version_row[], p_is_copy boolean,
    out gone ledger_data.graph_facts[], out versions ledger_data.projected_version[]
)
language plpgsql as $$
declare
    v_new ledger_data.graph_facts[];
begin
    with deleted as (
        delete from ledger_data.graph_facts
        where tenant_id = r.tenant_id and audience_no = p_audience_no and fact_no = any(p_claim_nos)
        returning *
    )
    select array_agg(deleted::ledger_data.graph_facts) into gone from deleted;

    select array_agg((
        r.tenant_id, p_audience_no, v.fact_no, fact_id, v.subject_id, v.predicate, coalesce(f.is_contested, false), p_is_copy,
        f.object_id, case when f.object_id is not null then f.support end, case when f.object_id is not null then f.claim_ids end,
        case when f.object_id is not null then coalesce((select label from ledger_data.predicate_rules(r, v.predicate)), 'RELATED') end
    )::ledger_data.graph_facts) into v_new
    from (select fact_id, subject_id, predicate, min(claim_no) as fact_no from unnest(p_versions) group by 1, 2, 3) v
    -- A full join is never a nested loop, whatever the planner expects of the arrays.
    full join unnest(p_facts) f using (fact_id);
    insert into ledger_data.graph_facts select * from unnest(v_new) order by fact_no;

    select array_agg(version) into versions from (
        select (
            claim_no, min(claim_no) over (partition by fact_id), confidence,
            row_number() over (partition by fact_id order by is_denial, start_at desc, confidence desc, version_id) = 1
                and not is_denial,
            version_id, status, policy_scope, standing_nos, claim_ids, object_id, value, valid_from, valid_to, ttl_days, unit,
            is_denial
        )::ledger_data.projected_version as version
        from unnest(p_versions)
    ) numbered;
end
$$;
