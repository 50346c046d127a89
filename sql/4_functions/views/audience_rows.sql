-- An audience's facts and standing versions for these claims, which must be whole facts. The stored rows serve (is_copy)
-- if they group the claims as this reading does. They may be behind, since whoever stores newer ones queues the graphs again.
-- With p_changed_nos, a fact that the audience has under the same number keeps the versions of its other claims. Those are
-- left out, but for the first and the latest, from which the fact takes its number and its LATEST edge.
create or replace function ledger_data.audience_rows(
    r ledger_data.reading, p_audience_no bigint, p_claim_nos bigint[], p_shape bigint, p_changed_nos bigint[],
    out facts ledger_data.fact_row[], out versions ledger_data.version_row[], out kept ledger_data.kept_claim[],
    out is_copy boolean
)
language plpgsql as $$
declare
    v_given int8multirange := ledger_data.number_set(p_claim_nos);
    v_changed int8multirange := ledger_data.number_set(p_changed_nos);
    v_sides ledger_data.whole_side[];
begin
    if p_shape = ledger_data.shape_of(r) and not exists (
        select from ledger_data.unstored_views
        where tenant_id = r.tenant_id and claim_no = any(p_claim_nos) and scopes <@ r.scopes and not widest <@ r.scopes
    ) then
        with stored as materialized (
            select v.* from ledger_data.stored_versions v cross join ledger_data.in_view(r, v.claim_no, v.scopes)
            where v.tenant_id = r.tenant_id and v.claim_no = any(p_claim_nos) and v.standing_nos is not null
        ), staying as materialized (
            select jsonb_object_agg(fact_id, array[fact_no, latest_start]) as by_fact from (
                select fact_id, min(claim_no) as fact_no,
                    (date_part('epoch', max(start_at) filter (where not is_denial)))::bigint as latest_start
                from stored where p_changed_nos is not null group by fact_id
            ) f
            where exists (
                select from ledger_data.graph_facts g
                where g.tenant_id = r.tenant_id and g.audience_no = p_audience_no and g.fact_no = f.fact_no
                    and g.fact_id = f.fact_id and g.is_copy
                offset 0
            )
        ), marked as materialized (
            select case when not is_kept then version end as version, case when is_kept then standing_nos end as kept_nos, fact_no
            from (
                select v::ledger_data.version_row as version, standing_nos, (fact -> 0)::bigint as fact_no,
                    fact is not null and claim_no <> (fact -> 0)::bigint and not v_changed @> any(standing_nos)
                        and (is_denial or date_part('epoch', start_at)::bigint <> (fact -> 1)::bigint) as is_kept
                from stored v, lateral (select (select by_fact from staying) -> fact_id as fact) f
            ) compared
        )
        select array(
                select row(f.*)::ledger_data.fact_row
                from ledger_data.stored_facts f cross join ledger_data.in_view(r, f.claim_no, f.scopes)
                where f.tenant_id = r.tenant_id and f.claim_no = any(p_claim_nos)
            ),
            array(select version from marked where kept_nos is null),
            array(select (unnest(kept_nos), fact_no)::ledger_data.kept_claim from marked)
        into facts, versions, kept;
        -- Facts are being stored meanwhile, perhaps with a newer merge or claim than this reading knows.
        is_copy := p_shape = ledger_data.shape_of(ledger_data.reading_for(r.tenant_id, r.scopes)) and not exists (
            select from (select unnest(standing_nos) from unnest(versions) union all select claim_no from unnest(kept)) c (n)
            where not v_given @> n
        );
        if is_copy then
            return;
        end if;
    end if;
    v_sides := ledger_data.judged_sides(r, p_claim_nos, p_to_store => false);
    select array(select f::ledger_data.fact_row from ledger_data.fact_rows(r, v_sides) f),
        array(select v::ledger_data.version_row from ledger_data.version_rows(r, v_sides) v where v.standing_nos is not null),
        '{}', false
    into facts, versions, kept, is_copy;
end
$$;
