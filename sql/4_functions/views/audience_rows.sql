-- An audience's facts and standing versions for these claims, which must be whole facts. The stored rows serve if they
-- group the claims as this reading does. They may be behind, since whoever stores newer ones queues the graphs again.
create or replace function ledger_data.audience_rows(
    r ledger_data.reading, p_claim_nos bigint[], p_shape bigint,
    out facts ledger_data.fact_row[], out versions ledger_data.version_row[]
)
language plpgsql as $$
declare
    v_given int8multirange := ledger_data.number_set(p_claim_nos);
    v_sides ledger_data.whole_side[];
begin
    if p_shape = ledger_data.shape_of(r) and not exists (
        select from ledger_data.unstored_views
        where tenant_id = r.tenant_id and claim_no = any(p_claim_nos) and scopes <@ r.scopes and not widest <@ r.scopes
    ) then
        select array(
            select row(f.*)::ledger_data.fact_row
            from ledger_data.stored_facts f cross join ledger_data.in_view(r, f.claim_no, f.scopes)
            where f.tenant_id = r.tenant_id and f.claim_no = any(p_claim_nos)
        ), array(
            select row(v.*)::ledger_data.version_row
            from ledger_data.stored_versions v cross join ledger_data.in_view(r, v.claim_no, v.scopes)
            where v.tenant_id = r.tenant_id and v.claim_no = any(p_claim_nos) and v.standing_nos is not null
        ) into facts, versions;
        -- Facts are being stored meanwhile, perhaps with a newer merge or claim than this reading knows.
        if p_shape = ledger_data.shape_of(ledger_data.reading_for(r.tenant_id, r.scopes))
            and not exists (select from (select unnest(standing_nos) as n from unnest(versions)) c where not v_given @> n) then
            return;
        end if;
    end if;
    v_sides := ledger_data.judged_sides(r, p_claim_nos, p_to_store => false);
    select array(select f::ledger_data.fact_row from ledger_data.fact_rows(r, v_sides) f),
        array(select v::ledger_data.version_row from ledger_data.version_rows(r, v_sides) v where v.standing_nos is not null)
    into facts, versions;
end
$$;
