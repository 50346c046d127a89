-- What going from one vocabulary to another does to the claims that count or still may, in all scopes and whether or
-- not they have been validated. It `rejects` them, `drops` the rules that they had, or `restates` those rules.
create or replace function ledger_data.vocabulary_effects(r_old ledger_data.reading, r_new ledger_data.reading)
returns table (effect text, spelling text, changed_rules text, scopes text[], claims bigint)
language plpgsql stable as $$
declare
    v_tenant text := r_old.tenant_id;
    v_spellings text[] := array(select distinct predicate from ledger_data.claims where tenant_id = v_tenant);
    v_changes jsonb;
    v_claim_nos bigint[];
begin
    select jsonb_object_agg(name, jsonb_build_object(
        'rules', rules, 'is_listed', is_listed, 'is_single', is_single
    )) into v_changes
    from (
        select used.name, n.predicate is not null as is_listed, o.is_single as was_single, n.is_single,
            n.predicate is null and not r_new.is_open
                or (n.subject_types, n.object_types) is distinct from (o.subject_types, o.object_types)
                or n.value_type is distinct from o.value_type as may_reject,
            nullif(concat_ws(', ',
                case when coalesce(o.predicate, used.name) <> coalesce(n.predicate, used.name) then 'aliases' end,
                case when o.ttl_days is distinct from n.ttl_days then 'ttl_days' end,
                case when o.half_life_days is distinct from n.half_life_days then 'half_life_days' end,
                case when coalesce(o.min_score, 0) <> coalesce(n.min_score, 0) then 'min_score' end,
                case when coalesce(o.accept_at, 0.5) <> coalesce(n.accept_at, 0.5) then 'accept_at' end,
                case when coalesce(o.needs_review, false) <> coalesce(n.needs_review, false) then 'review' end
            ), '') as rules
        from unnest(v_spellings) used (name)
        left join ledger_data.predicate_rules(r_old, used.name) o on true
        left join ledger_data.predicate_rules(r_new, used.name) n on true
    ) compared
    where may_reject or rules is not null or coalesce(was_single, false) <> coalesce(is_single, false)
        or was_single is distinct from is_single and exists (
            select from ledger_data.claims where tenant_id = v_tenant and predicate = name and coined_by is not null
        );
    v_claim_nos := array(select record_no from ledger_data.claims where tenant_id = v_tenant and v_changes ? predicate);

    return query
    with judged as materialized (
        select c.predicate, k.scopes, changed.rules, case
            when not k.reviewed and n.reason is not null then 'rejects'
            when changed.rules is null then null
            when (v_changes -> c.predicate -> 'is_listed')::boolean then 'restates'
            else 'drops'
        end as outcome
        from ledger_data.known_claims(r_old, v_claim_nos) k,
            lateral (
                select predicate, coined_cardinality from ledger_data.claims
                where tenant_id = v_tenant and record_no = k.claim_no offset 0
            ) c,
            -- Where no cardinality is declared, each claim has the one that it was written under.
            lateral (
                select nullif(concat_ws(', ', case
                    when k.is_single <> ledger_data.is_single((v_changes -> c.predicate ->> 'is_single')::boolean, c.coined_cardinality)
                    then 'cardinality'
                end, v_changes -> c.predicate ->> 'rules'), '') as rules
            ) changed,
            ledger_data.misfit(r_old, k.subject_id, c.predicate, k.object_id, k.value, k.scopes) o,
            ledger_data.misfit(r_new, k.subject_id, c.predicate, k.object_id, k.value, k.scopes) n
        where k.state <> 'retracted' and k.grounding is distinct from 'not found'
            and case when k.reviewed then k.stands else o.reason is null end
    )
    select j.outcome, j.predicate, j.rules, j.scopes, count(*) from judged j where j.outcome is not null group by 1, 2, 3, 4;
end
$$;
